import { expect, test } from 'vitest';
import { frameHeader, rawBlock } from '../wire/zstd.fixture.ts';
import { decoderFor } from './decoder.ts';

const EVENT = 'data: {"type":"keepalive"}\n\n';

/** What comes out of a zstd stream that is still open. */
function decodeZstd(windowBits: number, blocks: number): string[] {
  const heard: string[] = [];
  const decoder = decoderFor('zstd', {
    onBytes: (bytes) => heard.push(bytes.toString()),
    onUnreadable: () => heard.push('unreadable'),
  });

  decoder.write(frameHeader(windowBits));
  for (let count = 0; count < blocks; count += 1) decoder.write(rawBlock(EVENT));
  return heard;
}

test('each event of a zstd stream is heard before the stream ends', () => {
  expect(decodeZstd(23, 3)).toEqual([EVENT, EVENT, EVENT]);
});

test('a zstd stream whose window would stall the recorder is left unread', () => {
  expect(decodeZstd(24, 3)).toEqual(['unreadable']);
});
