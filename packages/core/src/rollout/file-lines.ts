import { closeSync, openSync, readSync } from 'node:fs';
import { MEBIBYTE } from '../wire/limits.ts';
import { zstdReader } from '../wire/zstd.ts';
import { type LineVisitor, NEWLINE, visitLines } from './lines.ts';

/** Only lines of images grow this long. */
const LONGEST_LINE = 64 * MEBIBYTE;
// Sessions shrink some tens of times. Without a limit, a small file could take hours to read.
const MOST_EXPANSION = 1000;

// Small enough to stay in the processor's cache between the read and the scan.
const chunk = Buffer.allocUnsafe(256 * 1024);

/**
 * Visits the lines in the first `size` bytes of a file, plain or zstd, in bounded memory. A line past the limit
 * is visited as its first bytes. Throws, after the lines before that, where the rest cannot be read.
 */
export function visitFile(path: string, size: number, visit: LineVisitor): void {
  const lines = new LineJoiner(visit);
  const unpack = path.endsWith('.zst')
    ? zstdReader(LONGEST_LINE + MOST_EXPANSION * size, (part) => lines.push(part))
    : null;

  const file = openSync(path, 'r');
  try {
    for (let position = 0; position < size; ) {
      const length = readSync(file, chunk, 0, Math.min(chunk.length, size - position), position);
      position = length === 0 ? size : position + length;
      // The decoder keeps what it is given.
      if (unpack) unpack(Buffer.from(chunk.subarray(0, length)), position === size);
      else lines.push(chunk.subarray(0, length));
    }
    lines.flush();
  } finally {
    closeSync(file);
  }
}

/** Makes whole lines of chunks. */
class LineJoiner {
  readonly #visit: LineVisitor;
  #parts: Buffer[] = [];
  #length = 0;

  constructor(visit: LineVisitor) {
    this.#visit = visit;
  }

  push(bytes: Buffer): void {
    let rest = bytes;
    if (this.#length > 0) {
      const end = bytes.indexOf(NEWLINE);
      this.#keep(end === -1 ? bytes : bytes.subarray(0, end));
      if (end === -1) return;
      this.flush();
      rest = bytes.subarray(end + 1);
    }
    this.#keep(rest.subarray(visitLines(rest, this.#visit)));
  }

  flush(): void {
    const line = Buffer.concat(this.#parts);
    this.#parts = [];
    this.#length = 0;
    if (line.length > 0) this.#visit(line, 0, line.length);
  }

  #keep(part: Buffer): void {
    this.#length += part.length;
    if (this.#length > LONGEST_LINE) this.#parts.length = 1;
    else if (part.length > 0) this.#parts.push(Buffer.from(part));
  }
}
