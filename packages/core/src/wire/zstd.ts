import { Decompress } from 'fzstd';

const MAGIC_BYTES = 4;
const SINGLE_SEGMENT = 0x20;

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

/** The window that a stream asks for in its first bytes. 0 where it names none, as a frame of known size may. */
export function declaredWindow(start: Uint8Array): number {
  const [flags = 0, descriptor = 0] = start.subarray(MAGIC_BYTES);
  if (flags & SINGLE_SEGMENT) return 0;
  return 2 ** (10 + (descriptor >> 3)) * (1 + (descriptor & 7) / 8);
}
