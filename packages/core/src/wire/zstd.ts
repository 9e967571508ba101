import { Decompress } from 'fzstd';
import { LARGEST_ZSTD_WINDOW, MEBIBYTE } from './limits.ts';

// About half a second of moving windows. It is twice what the largest request needs, in blocks of the usual size.
const MOST_MOVED_FOR_ONE_PIECE = 1024 * LARGEST_ZSTD_WINDOW;

/**
 * Returns a function that takes a stream piece by piece. It throws on damaged data, and as soon as the output
 * passes `limit` bytes: Codex's frames declare no size.
 */
export function zstdReader(
  limit: number,
  onBytes: (bytes: Buffer) => void,
): (piece: Uint8Array, isLast: boolean) => void {
  let size = 0;
  let moved = 0;

  // A block is handed over before the window is first touched, so a huge window has cost nothing yet.
  const decoder: Decompress = new Decompress((block) => {
    const window = windowOf(decoder);
    size += block.length;
    moved += window;
    if (window > LARGEST_ZSTD_WINDOW)
      throw new RangeError(`its zstd window is over ${LARGEST_ZSTD_WINDOW / MEBIBYTE} MiB`);
    if (size > limit) throw new RangeError(`it unpacks to over ${Math.floor(limit / MEBIBYTE)} MiB`);
    if (moved > MOST_MOVED_FOR_ONE_PIECE) throw new RangeError('it has too many zstd blocks');
    onBytes(Buffer.from(block.buffer, block.byteOffset, block.length));
  });

  return (piece, isLast) => {
    moved = 0;
    decoder.push(piece, isLast);
  };
}

/** Each frame chooses its window anew, and the library does not publish it. */
function windowOf(decoder: Decompress): number {
  return (decoder as unknown as { s?: { w?: Uint8Array } }).s?.w?.length ?? 0;
}
