import { Zstd } from '@hpcc-js/wasm-zstd';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cases, chunked, chunkSizes, damaged } from '../model/properties.fixture.ts';
import { MEBIBYTE } from './limits.ts';
import { frameHeader, rawBlock, repeatedBlocks, sizedFrameHeader, zstdBomb } from './zstd.fixture.ts';
import { zstdReader } from './zstd.ts';

const zstd = await Zstd.load();
const TEXT = Buffer.from(Array.from({ length: 300 }, (_, index) => `line ${index ** 2}\n`).join(''));
const FRAME = Buffer.from(zstd.compress(TEXT));

function unpack(pieces: Buffer[], limit = 64 * MEBIBYTE): Buffer {
  const parts: Buffer[] = [];
  const read = zstdReader(limit, (part) => parts.push(part));
  for (const piece of pieces) read(piece, false);
  read(Buffer.alloc(0), true);
  return Buffer.concat(parts);
}

test('any chunking of several frames unpacks to the same bytes', () => {
  fc.assert(
    fc.property(chunkSizes, (sizes) => {
      expect(unpack(chunked(Buffer.concat([FRAME, FRAME]), sizes)).toString()).toBe(`${TEXT}${TEXT}`);
    }),
    cases(200),
  );
});

test('damaged data is refused, or unpacks within the limit', () => {
  fc.assert(
    fc.property(damaged(FRAME), (bytes) => {
      try {
        return unpack([bytes], MEBIBYTE).length <= MEBIBYTE;
      } catch (error) {
        return error instanceof Error;
      }
    }),
    cases(500),
  );
});

const tinyBlocks = repeatedBlocks('x', 1, 100_000);

test.each([
  ['a window of 1 GiB', [frameHeader(30), tinyBlocks], /window is over 8 MiB/],
  ['that window in its second frame', [FRAME, frameHeader(30), tinyBlocks], /window is over/],
  ['that window in a header that is split', [...chunked(frameHeader(30), [1]), tinyBlocks], /window is over/],
  ['a stated size of 2 GB', [sizedFrameHeader(2e9), rawBlock('a'.repeat(20))], /window is over/],
  ['a block for each byte', [frameHeader(23), tinyBlocks], /too many zstd blocks/],
  ['4 GiB in it', [zstdBomb(' ')], /unpacks to over 64 MiB/],
])('a stream with %s is refused', (_what, pieces, reason) => {
  expect(() => unpack(pieces)).toThrow(reason);
});
