import type { IncomingHttpHeaders } from 'node:http';
import { isCounted, type Turn } from '../model/turn.ts';
import { copyOf } from '../wire/bookmark.ts';
import { LARGEST_INSPECTED_EVENT } from '../wire/limits.ts';
import type { CapturedRequest, CapturedResponse } from './documents.ts';

/** Holds one turn's request until its purpose is known, and its response until that is over. Parses nothing. */
export class Pair {
  readonly #turn: Turn;
  readonly #keep: (part: CapturedRequest | CapturedResponse, size: number) => void;
  readonly #response: CapturedResponse = {
    side: 'response',
    status: null,
    headers: {},
    events: [],
    body: undefined,
    hasGaps: false,
  };
  #size = 0;
  #hasRequest = false;

  constructor(turn: Turn, keep: (part: CapturedRequest | CapturedResponse, size: number) => void) {
    this.#turn = turn;
    this.#keep = keep;
  }

  /** Written at once, so that it is there while the turn hangs, and if the recorder dies. */
  onRequest(chunks: Buffer[] | null, encoding: string | null): void {
    // What the guard refused was never sent.
    if (this.#turn.status === 'blocked') return;
    this.#hasRequest = true;
    const bytes = chunks && copyOf(chunks);
    this.#keep({ side: 'request', bytes, encoding }, bytes?.length ?? 0);
  }

  onHeaders(status: number | null, headers: IncomingHttpHeaders): void {
    Object.assign(this.#response, { status, headers });
  }

  onEvent(data: string | Buffer): void {
    this.#size += data.length;
    if (this.#size <= LARGEST_INSPECTED_EVENT) this.#response.events.push(data.toString());
  }

  onBody(body: unknown): void {
    this.#response.body = body;
  }

  onEnd(hasGaps: boolean): void {
    // The turn ended before its upload did.
    if (!this.#hasRequest && isCounted(this.#turn)) this.onRequest(null, null);
    if (!this.#hasRequest) return;
    this.#response.hasGaps = hasGaps || this.#size > LARGEST_INSPECTED_EVENT;
    this.#keep(this.#response, Math.min(this.#size, LARGEST_INSPECTED_EVENT));
  }
}
