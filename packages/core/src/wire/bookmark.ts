// A thread's next request repeats its last one and adds to it. A checksum shows that it does, in a quarter
// of the time of a scan and with no copy, and what is repeated is then left out of the reading.
import { crc32 } from 'node:zlib';
import { sumOf } from '../model/lists.ts';
import { type Item, lengthOf, type Span } from './scan.ts';

/** How far a request has been read. It holds none of the request's text. */
export interface Bookmark {
  /** Where its last input item ends, and the checksum of everything up to there. */
  end: number;
  checksum: number;
  /** The items that need not be read again: where they are, and all that is wanted of them. */
  settled: Span & { checksums: number[]; imageBytes: number };
}

/** What is left to read of a request: all of it, or all but the items that `bookmark` has settled. */
export interface Unread {
  chunks: Buffer[];
  bookmark: Bookmark;
}

export const NO_BOOKMARK: Bookmark = {
  end: 0,
  checksum: 0,
  settled: { start: 0, end: 0, checksums: [], imageBytes: 0 },
};

export function unreadPart(chunks: Buffer[], bookmark: Bookmark): Unread {
  const whole = { chunks, bookmark: NO_BOOKMARK };
  if (sizeOf(chunks) < bookmark.end) return whole;
  const checksum = slice(chunks, 0, bookmark.end).reduce((sum, chunk) => crc32(chunk, sum), 0);
  if (checksum !== bookmark.checksum) return whole;

  const { start, end } = bookmark.settled;
  return { chunks: [...slice(chunks, 0, start), ...slice(chunks, end, sizeOf(chunks))], bookmark };
}

/**
 * Moves a bookmark past the `items` of `bytes`, which is the part that it left unread.
 * The last `unsettled` of them will be read again with the next request.
 */
export function movedOn(bookmark: Bookmark, bytes: Buffer, items: Item[], unsettled: number): Bookmark {
  const [first] = items;
  const last = items.at(-1);
  const settling = items.slice(0, -unsettled);
  const next = items[settling.length];
  if (!first || !last || !next) return NO_BOOKMARK;

  const { settled } = bookmark;
  const leftOut = settled.end - settled.start;
  return {
    end: last.end + leftOut,
    checksum: crc32(bytes.subarray(bookmark.end - leftOut, last.end), bookmark.checksum),
    settled: {
      start: first.start,
      end: next.start + leftOut,
      checksums: settled.checksums.concat(settling.map(({ checksum }) => checksum)),
      imageBytes: settling.reduce((sum, { images }) => sum + lengthOf(images), settled.imageBytes),
    },
  };
}

export function sizeOf(chunks: Buffer[]): number {
  return sumOf(chunks, (chunk) => chunk.length);
}

/** The bytes from `start` to `end`, not copied. */
function slice(chunks: Buffer[], start: number, end: number): Buffer[] {
  const parts: Buffer[] = [];
  let offset = 0;
  for (const chunk of chunks) {
    if (offset < end && offset + chunk.length > start)
      parts.push(chunk.subarray(Math.max(0, start - offset), end - offset));
    offset += chunk.length;
  }
  return parts;
}

/** In memory of its own, outside Node's shared pool, which a worker can be handed without another copy. */
export function copyOf(chunks: Buffer[]): Buffer<ArrayBuffer> {
  const bytes = Buffer.allocUnsafeSlow(sizeOf(chunks));
  chunks.reduce((offset, chunk) => offset + chunk.copy(bytes, offset), 0);
  return bytes;
}
