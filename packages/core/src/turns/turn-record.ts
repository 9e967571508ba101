import { costsOf } from '../model/prices.ts';
import { isWork, newTurn, type Turn } from '../model/turn.ts';
import { withoutUrlSecrets } from '../privacy/urls.ts';
import type { Exchange } from '../proxy/witness.ts';
import type { Ledger, LiveSession } from '../recorder/ledger.ts';
import type { SessionFiles } from '../rollout/session-files.ts';
import type { LiveRun } from '../runs/live-run.ts';
import { type Identity, identify } from '../wire/identity.ts';
import type { ReplyReader } from '../wire/reply.ts';
import type { RequestFacts } from '../wire/request.ts';
import { onlyWaits } from '../wire/tool-calls.ts';
import type { Catalogue } from './catalogue.ts';
import type { Outcome } from './outcome.ts';
import { ThreadMemory } from './thread-memory.ts';

/** Builds one turn's record from what the wire shows, and enters it in the ledger. */
export class TurnRecord {
  readonly turn: Turn;
  readonly run: LiveRun | null;
  readonly #exchange: Exchange;
  readonly #catalogue: Catalogue;
  readonly #ledger: Ledger;
  readonly #files: SessionFiles | null;
  #place: { session: LiveSession; thread: ThreadMemory } | null = null;
  #hasStarted = false;

  constructor(
    exchange: Exchange,
    run: LiveRun | null,
    catalogue: Catalogue,
    ledger: Ledger,
    files: SessionFiles | null,
  ) {
    this.#files = files;
    this.#catalogue = catalogue;
    this.#exchange = exchange;
    this.run = run;
    this.#ledger = ledger;
    this.turn = newTurn({
      id: ledger.nextSerial(),
      session_id: '',
      thread_id: '',
      started_at: Date.now(),
      run_id: run?.id ?? null,
      transport: exchange.transport,
      url: withoutUrlSecrets(exchange.url.href),
    });
  }

  get thread(): ThreadMemory | null {
    return this.#place?.thread ?? null;
  }

  /** Enters the turn with what its headers say, where it has not been entered yet. */
  start(): LiveSession {
    const { session } = this.#place ?? this.#locate(this.#identify(null));
    if (this.#hasStarted) return session;
    this.#hasStarted = true;
    this.#ledger.record(session, { type: 'turn_started', at: this.turn.started_at, turn: this.turn });
    return session;
  }

  describe(request: RequestFacts | null): void {
    const { turn } = this;
    const identity = this.#identify(request);
    const { session, thread } = this.#place ?? this.#locate(identity);
    turn.purpose = identity.purpose;
    turn.prompt_id = identity.promptId;
    turn.self_prompted = identity.isSelfPrompted;

    if (request) {
      turn.requested_model = request.model;
      turn.reasoning_effort = request.effort;
      turn.request_bytes = request.bytes;
      turn.image_bytes = request.imageBytes;
      turn.known_model = this.#catalogue.knows(request.model);
      turn.context_window = this.#catalogue.window(request.model);
      const onWire = thread.noteRequest(turn, request);
      const joined = isWork(turn)
        ? (this.run?.joinSessionFile(turn, onWire) ?? this.#files?.join(session, thread, turn, onWire))
        : null;
      for (const result of joined ?? onWire) {
        this.#ledger.record(session, { type: 'tool_result', at: turn.started_at, result });
      }
    } else {
      turn.uninspected = 'request';
    }

    if (this.#hasStarted) this.#ledger.saveProgress(turn);
    else this.start();
  }

  progress(reply: ReplyReader, timings: Partial<Turn>, progressAt: number): void {
    const { turn } = this;
    // The wall clock and the monotonic one never agree to the millisecond.
    const isLater = Math.abs(progressAt - turn.progress_at) > 5;
    const hasMoved = isLater || timings.stage !== turn.stage || timings.deltas !== turn.deltas;
    if (!hasMoved && reply.responseId === turn.response_id) return;
    Object.assign(turn, timings, idsIn(reply), { progress_at: progressAt });
    if (this.#hasStarted) this.#ledger.saveProgress(turn);
  }

  end(reply: ReplyReader, timings: Partial<Turn>, outcome: Outcome): void {
    const { turn } = this;
    const session = this.start();

    Object.assign(turn, timings, idsIn(reply), outcome);
    if (reply.hasGaps && turn.status === 'completed') turn.uninspected = 'reply';
    // What it quotes of a request that was not read could not be recognised.
    if (turn.error && turn.uninspected === 'request') turn.error.message = null;
    turn.message_hash = reply.messageHash;
    turn.tool_calls = reply.toolCalls;
    turn.quota = reply.quota;
    Object.assign(turn, costsOf(turn, this.#ledger.config.prices ?? {}));
    if ((turn.purpose === 'user' || turn.purpose === 'subagent') && onlyWaits(turn.tool_calls))
      turn.purpose = 'poll';
    this.thread?.noteEnd(turn, reply.goesOn);

    this.run?.noteTurn(turn);
    this.#ledger.record(session, { type: 'turn_ended', at: turn.started_at + (turn.duration_ms ?? 0), turn });
  }

  #identify(request: RequestFacts | null): Identity {
    const { headers, url } = this.#exchange;
    const isCompaction = request?.isCompaction || url.pathname.endsWith('/compact');
    return identify({ headers, metadata: request?.metadata, isPrewarm: request?.isPrewarm, isCompaction });
  }

  #locate(identity: Identity): { session: LiveSession; thread: ThreadMemory } {
    const session = this.#ledger.sessionOf(identity, this.run);
    const threadId = identity.threadId ?? session.id;
    const thread = session.threads.get(threadId) ?? new ThreadMemory();
    session.threads.set(threadId, thread);

    const parent = identity.parentThreadId;
    const depthByParent = parent === null ? 0 : (session.threads.get(parent)?.depth ?? 0) + 1;
    thread.depth = Math.max(identity.depth ?? 0, depthByParent);

    Object.assign(this.turn, {
      session_id: session.id,
      thread_id: threadId,
      parent_thread_id: parent,
      depth: thread.depth,
      prompt_id: identity.promptId,
      self_prompted: identity.isSelfPrompted,
      purpose: identity.purpose,
    } satisfies Partial<Turn>);
    this.#place = { session, thread };
    return this.#place;
  }
}

function idsIn(reply: ReplyReader): Partial<Turn> {
  return { response_id: reply.responseId, request_id: reply.requestId, served_model: reply.servedModel };
}
