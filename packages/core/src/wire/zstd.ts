import { Decompress } from 'fzstd';

/** Throws on damaged data, and as soon as the output passes `limit` bytes: Codex's frames declare no size. */
export function decompressZstd(bytes: Uint8Array, limit: number): Buffer {
  const parts: Uint8Array[] = [];
  let size = 0;
  const decoder = new Decompress((part) => {
    size += part.length;
    if (size > limit) throw new RangeError(`Decompresses to more than ${limit} bytes`);
    parts.push(part);
  });
  decoder.push(bytes, true);
  return Buffer.concat(parts, size);
}
