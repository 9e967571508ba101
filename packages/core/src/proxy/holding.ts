import { LARGEST_ALWAYS_HELD, MOST_BYTES_HELD } from '../wire/limits.ts';

let heldByAll = 0;

/** Counts the bytes that one request, event or message keeps in memory, against the allowance that all share. */
export class Holding {
  #size = 0;

  get size(): number {
    return this.#size;
  }

  /** Answers whether there is room. Where there is none, the holder must drop all that it has. */
  add(bytes: number): boolean {
    this.#size += bytes;
    heldByAll += bytes;
    const hasRoom = this.#size <= LARGEST_ALWAYS_HELD || heldByAll <= MOST_BYTES_HELD;
    if (!hasRoom) this.release();
    return hasRoom;
  }

  release(): void {
    heldByAll -= this.#size;
    this.#size = 0;
  }
}
