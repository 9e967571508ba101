import { EventEmitter, once } from 'node:events';
import { Spool } from './spool.ts';

const BLOCKED_AFTER_MS = 5000;

/**
 * This process's stdout or stderr. It takes whatever it is given at once and passes it on byte for byte,
 * as fast as it is read. Emits `blocked` and `unblocked`, `empty`, and `closed` when the reader has gone.
 */
export class Outlet extends EventEmitter {
  isClosed = false;
  readonly #stream: NodeJS.WriteStream;
  readonly #spool = new Spool();
  #isWriting = false;

  constructor(stream: NodeJS.WriteStream) {
    super();
    this.#stream = stream.on('error', () => {
      this.isClosed = true;
      this.emit('closed');
    });
  }

  /** Answers false when the source should pause until `empty`. */
  write(bytes: Buffer): boolean {
    if (this.isClosed) return true;
    const hasRoom = this.#spool.push(bytes);
    if (!this.#isWriting) this.#writeNext();
    return hasRoom;
  }

  async flushed(): Promise<void> {
    if (this.#isWriting) await once(this, 'empty');
  }

  #writeNext(): void {
    const bytes = this.isClosed ? undefined : this.#spool.shift();
    this.#isWriting = bytes !== undefined;
    if (bytes === undefined) {
      this.emit('empty');
      return;
    }

    let isBlocked = false;
    const timer = setTimeout(() => {
      isBlocked = true;
      this.emit('blocked');
    }, BLOCKED_AFTER_MS);
    this.#stream.write(bytes, () => {
      clearTimeout(timer);
      if (isBlocked) this.emit('unblocked');
      this.#writeNext();
    });
  }
}
