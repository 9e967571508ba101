import { setTimeout as sleep } from 'node:timers/promises';
import type { Database } from './database.ts';
import { isUnavailable } from './faults.ts';

type Write = (database: Database) => void;

export const DROP_REASONS = ['queue_full', 'write_failed', 'observer_failed', 'database_damaged'] as const;
export type DropReason = (typeof DROP_REASONS)[number];

interface WriterEvents {
  /** Writes are waiting for the database, for this reason; `null` when they flow again. */
  onTrouble(error: unknown | null): void;
  onDropped(reason: DropReason, error: unknown): void;
  onCommitted(): void;
}

const LONGEST_QUEUE = 20_000;
const LARGEST_BATCH = 500;
// A commit costs more than the writes in it, and busy streams write the same few pages over and over.
const GATHER_MS = 15;
const RETRY_MS = 100;
const LAST_TRIES = 20;

/**
 * Writes in order, one transaction for all that come close together.
 * It never waits on a lock and never throws: it queues, up to a bound.
 */
export class Writer {
  readonly #database: Database;
  readonly #events: WriterEvents;
  readonly #queue: Write[] = [];
  #scheduled = false;
  #trouble: unknown = null;

  constructor(database: Database, events: WriterEvents) {
    this.#database = database;
    this.#events = events;
    database.stopWaitingForLocks();
  }

  /** How many writes are queued. */
  get waiting(): number {
    return this.#queue.length;
  }

  get isBehind(): boolean {
    return this.#queue.length > 0;
  }

  get isStuck(): boolean {
    return this.#trouble !== null;
  }

  /** What keeps writes waiting, if anything. */
  get trouble(): unknown {
    return this.#trouble;
  }

  /** For a failed read, which is as loud as a failed write. */
  report(error: unknown): void {
    this.#events.onDropped('observer_failed', error);
  }

  add(write: Write): void {
    if (this.#queue.length < LONGEST_QUEUE) this.#queue.push(write);
    else this.#events.onDropped('queue_full', this.#trouble);
    this.#schedule(GATHER_MS);
  }

  /** Writes what it is gathering now. Of a long queue it takes one batch, so as not to hold up the traffic. */
  hurry(): void {
    if (this.isBehind) this.#writeBatch();
  }

  /** Writes all that is queued now, if the database allows. */
  flush(): void {
    while (this.#queue.length > 0 && this.#writeBatch());
  }

  /** For the end of the process: gives the database a moment more, then drops what it has not taken. */
  async drain(): Promise<void> {
    this.flush();
    for (let tries = 0; this.isBehind && tries < LAST_TRIES; tries += 1) {
      await sleep(RETRY_MS);
      this.flush();
    }
    for (const _lost of this.#queue.splice(0)) this.#events.onDropped('write_failed', this.#trouble);
  }

  #schedule(delayMs: number): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    setTimeout(() => {
      this.#scheduled = false;
      const isFlowing = this.#queue.length === 0 || this.#writeBatch();
      if (this.#queue.length > 0) this.#schedule(isFlowing ? 0 : RETRY_MS);
    }, delayMs);
  }

  #writeBatch(): boolean {
    const batch = this.#queue.slice(0, LARGEST_BATCH);
    let current = 0;
    try {
      this.#database.write(() => {
        for (; current < batch.length; current += 1) batch[current]?.(this.#database);
      });
    } catch (error) {
      return this.#recover(error, Math.min(current, batch.length - 1));
    }

    this.#queue.splice(0, batch.length);
    if (this.#trouble !== null) this.#events.onTrouble(null);
    this.#trouble = null;
    this.#events.onCommitted();
    return true;
  }

  #recover(error: unknown, culprit: number): boolean {
    if (isUnavailable(error)) {
      if (this.#trouble === null) this.#events.onTrouble(error);
      this.#trouble = error;
      return false;
    }
    this.#queue.splice(culprit, 1);
    this.#events.onDropped('write_failed', error);
    return true;
  }
}
