import type { IncomingHttpHeaders } from 'node:http';
import type { Pair } from '../capture/pair.ts';
import { asText } from '../model/json.ts';
import type { Thresholds } from '../model/thresholds.ts';
import { turnError } from '../model/turn.ts';
import { Holding } from '../proxy/holding.ts';
import type { Closure, Exchange } from '../proxy/witness.ts';
import { awakeNow } from '../system/awake-clock.ts';
import { BodyReader } from '../wire/body.ts';
import { threadIdIn } from '../wire/identity.ts';
import { ReplyReader } from '../wire/reply.ts';
import type { RequestFacts } from '../wire/request.ts';
import { TurnClock } from './clock.ts';
import { type Decoder, decoderFor } from './decoder.ts';
import { closedOutcome, type Outcome, statedOutcome } from './outcome.ts';
import type { RequestReader } from './request-reader.ts';
import { stallLimit } from './stall-limit.ts';
import type { TurnRecord } from './turn-record.ts';

// A turn is on disk within this time of its start, even where its request is still on its way.
const LONGEST_WAIT_FOR_REQUEST_MS = 50;

/** Follows one turn on the wire, and tells its record when it has started, moved and ended. */
export class OpenTurn {
  readonly exchange: Exchange;
  readonly record: TurnRecord;
  readonly clock = new TurnClock(awakeNow());
  /** Settles when the turn's end has been recorded. */
  readonly recorded: Promise<void>;
  /** Set in a run with `--capture`. */
  pair: Pair | null = null;

  readonly #requests: RequestReader;
  readonly #cut: () => void;
  readonly #reply: ReplyReader;
  /** The part of an HTTP reply that is no whole event yet. */
  readonly #holding = new Holding();
  readonly #startTimer: NodeJS.Timeout;
  #request: Promise<RequestFacts | null> | null = null;
  #http: { status: number; headers: IncomingHttpHeaders; body: BodyReader; decoder: Decoder } | null = null;
  /** When the latest piece of an HTTP reply came, which can hold hundreds of events. */
  #readAt = 0;
  #isClosing = false;
  #hasEnded = false;
  #onEnd: (outcome: (conversation: string) => Outcome) => void = () => {};

  constructor(exchange: Exchange, record: TurnRecord, requests: RequestReader, cut: () => void) {
    this.#cut = cut;
    this.exchange = exchange;
    this.record = record;
    this.#requests = requests;
    this.#reply = new ReplyReader(requests.hash);
    this.#startTimer = setTimeout(() => record.start(), LONGEST_WAIT_FOR_REQUEST_MS);
    this.recorded = this.#recordEnd();
  }

  get isOpen(): boolean {
    return !this.#hasEnded;
  }

  onRequest(chunks: Buffer[] | null): void {
    if (this.#hasEnded) return;
    this.clock.restartSilence(awakeNow());
    const { transport, headers } = this.exchange;
    const encoding = transport === 'sse' ? asText(headers['content-encoding']) : null;
    const threadId = threadIdIn(headers) ?? '';
    const reading = chunks ? this.#requests.read(chunks, encoding, threadId) : Promise.resolve(null);
    this.#request = reading.then((facts) => {
      clearTimeout(this.#startTimer);
      this.record.describe(facts);
      return facts;
    });
    if (this.pair) this.#request = this.#request.finally(() => this.pair?.onRequest(chunks, encoding));
  }

  onHeld(isHeld: boolean): void {
    if (isHeld === (this.clock.stage === 'connecting')) return;
    this.clock.stage = isHeld ? 'connecting' : 'before_headers';
    this.clock.restartSilence(awakeNow());
  }

  onHeaders(status: number | null, headers: IncomingHttpHeaders): void {
    this.clock.stage = 'before_first_event';
    this.#reply.readHeaders(headers);
    this.pair?.onHeaders(status, headers);
    if (status === null) return;

    const body = new BodyReader(status >= 300, (data) => this.onEvent(data, this.#readAt));
    const decoder = decoderFor(headers['content-encoding'], {
      onBytes: (bytes) => this.#read(body, bytes),
      onUnreadable: () => {
        this.#reply.hasGaps = true;
      },
    });
    this.#http = { status, headers, body, decoder };
  }

  onBytes(bytes: Buffer): void {
    if (this.#hasEnded || this.#isClosing) return;
    this.#http?.decoder.write(bytes);
    // What cannot be read may still be work, and must not be taken for a stall.
    if (this.#reply.hasGaps || this.#http?.body.isOpaque) this.clock.beat('progress', awakeNow());
  }

  onEvent(data: string | Buffer, now = awakeNow()): void {
    if (this.#hasEnded) return;
    this.#holding.release();
    const reply = this.#reply;
    this.pair?.onEvent(data);
    const hadId = reply.responseId !== null;
    this.clock.beat(reply.readEvent(data), now);

    const { ending } = reply;
    if (ending) this.#end((conversation) => statedOutcome(ending, this.exchange, conversation));
    // The id joins the turn to the session file, should the recorder die before the turn ends.
    else if (!hadId && reply.responseId !== null) this.saveProgress();
  }

  onClosed(closure: Closure): void {
    if (this.#isClosing) return;
    this.#isClosing = true;
    if (this.#http) this.#http.decoder.end(() => this.#close(closure));
    else this.#close(closure);
  }

  /** Ends the turn for a reason that is not on the wire. */
  endAs(outcome: Outcome): void {
    this.#end(() => outcome);
  }

  cutIfStalled(thresholds: Thresholds): void {
    const { turn, thread, run } = this.record;
    const { stage } = this.clock;
    const policy = {
      thresholds,
      timeoutMs: run?.record.stall_timeout_ms ?? null,
      earlierCuts: thread?.stallCuts ?? 0,
    };
    const limit = stallLimit({ purpose: turn.purpose, url: turn.url, stage }, policy);
    const isUploaded = this.#request !== null;
    if (limit === null || !isUploaded || this.clock.silence(awakeNow()) < limit) return;

    if (thread) thread.stallCuts += 1;
    this.endAs({
      status: 'failed',
      error: turnError('stream_stalled', { evidence: { stage, limit_ms: limit } }),
    });
    this.#cut();
  }

  saveProgress(): void {
    const now = awakeNow();
    this.record.progress(
      this.#reply,
      this.clock.timings(now),
      Math.round(Date.now() - this.clock.silence(now)),
    );
  }

  #read(body: BodyReader, bytes: Buffer): void {
    if (this.#hasEnded) return;
    this.#readAt = awakeNow();
    if (this.#holding.add(bytes.length)) body.write(bytes);
    else body.giveUp();
    if (body.hasGivenUp) this.#holding.release();
  }

  #close(closure: Closure): void {
    if (this.#hasEnded) return;
    const reply = this.#reply;
    if (this.#http) {
      const { status, headers, body } = this.#http;
      const whole = body.end();
      this.pair?.onBody(whole);
      if (status >= 300) reply.refuse({ status, headers, body: whole });
      else if (body.isOpaque) reply.readWhole(whole);
      reply.hasGaps ||= body.isOpaque && reply.ending === null;
    }

    const { ending } = reply;
    this.#end((conversation) =>
      ending
        ? statedOutcome(ending, this.exchange, conversation)
        : closedOutcome(closure, reply, this.exchange),
    );
  }

  #end(outcome: (conversation: string) => Outcome): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    this.#holding.release();
    this.#onEnd(outcome);
  }

  async #recordEnd(): Promise<void> {
    const [outcome, now] = await new Promise<[(conversation: string) => Outcome, number]>((resolve) => {
      this.#onEnd = (ended) => resolve([ended, awakeNow()]);
    });
    // A quick reply can be over before its request has been read.
    const request = await this.#request;
    clearTimeout(this.#startTimer);
    const timings = { ...this.clock.timings(now), duration_ms: this.clock.elapsed(now) };
    const conversation = `${this.record.thread?.prompt ?? ''}\n${request?.conversation ?? ''}`;
    this.record.end(this.#reply, timings, outcome(conversation));
    this.pair?.onEnd(this.#reply.hasGaps);
  }
}
