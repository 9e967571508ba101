import { ftruncateSync, readSync, writeSync } from 'node:fs';
import { createNamelessFile } from './pipes.ts';

const MEMORY_LIMIT = 1024 * 1024;
const PIECE = 64 * 1024;

/** A queue of bytes that stays small in memory: the overflow waits in a nameless file. */
export class Spool {
  /** In order: the head, then the file, then what the file had no room for. */
  #head: Buffer[] = [];
  #headBytes = 0;
  #file: { fd: number; read: number; written: number } | null = null;
  #unwritten: Buffer[] = [];

  /** Answers false when the disk is full too. The bytes are kept, but their source should pause. */
  push(bytes: Buffer): boolean {
    const isSpilling = this.#unwritten.length > 0 || (this.#file?.written ?? 0) > 0;
    if (!isSpilling && this.#headBytes < MEMORY_LIMIT) {
      this.#head.push(bytes);
      this.#headBytes += bytes.length;
      return true;
    }
    const rest = this.#unwritten.length > 0 ? bytes : this.#spill(bytes);
    if (rest.length > 0) this.#unwritten.push(rest);
    return this.#unwritten.length === 0;
  }

  shift(): Buffer | undefined {
    const first = this.#head.shift();
    this.#headBytes -= first?.length ?? 0;
    return first ?? this.#readBack() ?? this.#unwritten.shift();
  }

  /** Answers with what did not fit. */
  #spill(bytes: Buffer): Buffer {
    try {
      this.#file ??= { fd: createNamelessFile(), read: 0, written: 0 };
      const count = writeSync(this.#file.fd, bytes, 0, bytes.length, this.#file.written);
      this.#file.written += count;
      return bytes.subarray(count);
    } catch {
      return bytes;
    }
  }

  #readBack(): Buffer | undefined {
    const file = this.#file;
    if (!file || file.written === 0) return undefined;
    const bytes = Buffer.allocUnsafe(Math.min(PIECE, file.written - file.read));
    file.read += readSync(file.fd, bytes, 0, bytes.length, file.read);
    if (file.read === file.written) {
      ftruncateSync(file.fd);
      Object.assign(file, { read: 0, written: 0 });
    }
    return bytes;
  }
}
