import { gzipSync } from 'node:zlib';
import { Zstd } from '@hpcc-js/wasm-zstd';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cases, damaged } from '../model/properties.fixture.ts';
import { decodeRequest } from './encoding.ts';
import { LARGEST_INSPECTED_REQUEST } from './limits.ts';
import { frameHeader, rawBlock, repeatedBlocks, sizedFrameHeader, zstdBomb } from './zstd.fixture.ts';

const zstd = await Zstd.load();
const TEXT = Buffer.from(Array.from({ length: 300 }, (_, index) => `line ${index ** 2}\n`).join(''));
const FRAME = Buffer.from(zstd.compress(TEXT));
const BLOCK = 128 * 1024;

const unsized = (blocks: number, last: string): Buffer =>
  Buffer.concat([frameHeader(21), repeatedBlocks('x', BLOCK, blocks), rawBlock(last, true)]);

test.each([
  [null, TEXT],
  ['gzip', gzipSync(TEXT)],
  ['zstd', FRAME],
])('a request in the encoding %s is read', async (encoding, body) => {
  expect(await decodeRequest(body, encoding)).toEqual(TEXT);
});

test("a frame that states no size, like Codex's, is read up to the limit and not a byte past it", async () => {
  const blocks = LARGEST_INSPECTED_REQUEST / BLOCK;
  expect((await decodeRequest(unsized(blocks, ''), 'zstd'))?.length).toBe(LARGEST_INSPECTED_REQUEST);
  expect(await decodeRequest(unsized(blocks, 'x'), 'zstd')).toBeNull();
});

test.each([
  ['cut short', FRAME.subarray(0, -5)],
  ['that is empty', Buffer.alloc(0)],
  ['of 4 GiB', zstdBomb(' ')],
  ['that claims 2 GB', Buffer.concat([sizedFrameHeader(2e9), rawBlock('a'.repeat(20), true)])],
])('a zstd request %s is unreadable', async (_what, body) => {
  expect(await decodeRequest(body, 'zstd')).toBeNull();
});

test('no damaged request spoils the reading of the next', async () => {
  await fc.assert(
    fc.asyncProperty(damaged(FRAME), async (body) => {
      await decodeRequest(body, 'zstd');
      return (await decodeRequest(FRAME, 'zstd'))?.equals(TEXT) === true;
    }),
    cases(500),
  );
});
