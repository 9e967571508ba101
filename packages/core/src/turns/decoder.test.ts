import { expect, test } from 'vitest';
import { decoderFor } from './decoder.ts';

const EVENT = 'data: {"type":"keepalive"}\n\n';

/** What comes out of a zstd stream that is still open. */
function decodeZstd(windowBits: number, blocks: number): string[] {
  const heard: string[] = [];
  const decoder = decoderFor('zstd', {
    onBytes: (bytes) => heard.push(bytes.toString()),
    onUnreadable: () => heard.push('unreadable'),
  });
  const header = Buffer.of(0x28, 0xb5, 0x2f, 0xfd, 0, (windowBits - 10) << 3);
  const rawBlock = Buffer.concat([Buffer.of(EVENT.length << 3, 0, 0), Buffer.from(EVENT)]);

  decoder.write(header);
  for (let count = 0; count < blocks; count += 1) decoder.write(rawBlock);
  return heard;
}

test('each event of a zstd stream is heard before the stream ends', () => {
  expect(decodeZstd(23, 3)).toEqual([EVENT, EVENT, EVENT]);
});

test('a zstd stream whose window would stall the recorder is left unread', () => {
  expect(decodeZstd(24, 3)).toEqual(['unreadable']);
});
