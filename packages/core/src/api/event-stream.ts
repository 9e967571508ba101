import type { Response } from 'express';
import type { Recorder } from '../recorder/recorder.ts';
import { cursorBeforeLast, eventsAfter } from '../store/events.ts';
import { turnsInFlight } from '../store/facts.ts';
import type { StreamMessages } from './views.ts';

const EVENTS_AT_ONCE = 100;
const TICK_MS = 1000;
const QUIET_TICKS = 15;

/** Follows the events table for one reader. Nothing is queued for a slow one: its cursor just falls behind. */
export class EventStream {
  readonly #recorder: Recorder;
  readonly #response: Response;
  #cursor: number;
  /** When each turn in flight had last moved, by its id. */
  #progress = new Map<number, number>();
  #quietTicks = 0;
  #isDue = false;

  /** `after` is `null` to start at the present. */
  constructor(recorder: Recorder, response: Response, after: number | null) {
    this.#recorder = recorder;
    this.#response = response;
    // A cursor past the end comes from a database that has since been replaced.
    const last = cursorBeforeLast(recorder.database, 0, null);
    this.#cursor = Math.min(after ?? last, last);
  }

  /** Asks `mayStay` once a second, and ends the stream when it says no. */
  start(mayStay: () => boolean): void {
    const { changes } = this.#recorder;
    const timer = setInterval(() => (mayStay() ? this.#step(this.#tick) : this.#response.destroy()), TICK_MS);
    // The reader comes back, and starts at the new database's end.
    const end = (): void => void this.#response.destroy();
    changes.on('commit', this.#catchUpSoon).on('replaced', end);
    this.#response.on('drain', this.#catchUpSoon).on('close', () => {
      clearInterval(timer);
      changes.off('commit', this.#catchUpSoon).off('replaced', end);
    });

    this.#response.type('text/event-stream');
    this.#sendReady();
    this.#catchUpSoon();
  }

  readonly #catchUpSoon = (): void => {
    if (this.#isDue) return;
    this.#isDue = true;
    setImmediate(() => {
      this.#isDue = false;
      this.#step(this.#catchUp);
    });
  };

  readonly #catchUp = (): void => {
    const events = eventsAfter(this.#recorder.database, this.#cursor, null, EVENTS_AT_ONCE);
    for (const event of events) {
      this.#cursor = event.id;
      this.#send('event', event);
    }
    if (events.length === EVENTS_AT_ONCE) this.#catchUpSoon();
  };

  readonly #tick = (): void => {
    const turns = turnsInFlight(this.#recorder.database);
    const moved = turns.filter(({ id, progress_at }) => this.#progress.get(id) !== progress_at);
    this.#progress = new Map(turns.map(({ id, progress_at }) => [id, progress_at]));
    this.#quietTicks += 1;

    if (moved.length > 0) {
      this.#send('progress', { session_ids: [...new Set(moved.map(({ session_id }) => session_id))] });
    } else if (this.#quietTicks >= QUIET_TICKS) {
      this.#sendReady();
    }
  };

  #step(work: () => void): void {
    if (this.#response.destroyed || this.#response.writableNeedDrain) return;
    try {
      work();
    } catch {
      // The database is closed or unreadable. The reader comes back with its cursor, and is told which.
      this.#response.destroy();
    }
  }

  #sendReady(): void {
    this.#send('ready', { now: Date.now(), cursor: this.#cursor });
  }

  #send<Name extends keyof StreamMessages>(name: Name, data: StreamMessages[Name]): void {
    this.#quietTicks = 0;
    this.#response.write(`event: ${name}\nid: ${this.#cursor}\ndata: ${JSON.stringify(data)}\n\n`);
  }
}
