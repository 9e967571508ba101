import { asNumber, asObject, type JsonObject } from '../model/json.ts';
import type { QuotaReading } from '../model/quota.ts';
import type { ToolCall, ToolResult } from '../model/tool.ts';
import type { Purpose, TurnError } from '../model/turn.ts';
import type { Usage } from '../model/usage.ts';
import type { KeyedHash } from '../privacy/keyed-hash.ts';
import { idOf } from '../wire/identity.ts';
import { MOST_TOKENS } from '../wire/limits.ts';
import { quotaInRateLimits } from '../wire/quota.ts';
import { parseWithinLimits } from '../wire/scan.ts';
import { onlyWaits, toolCallsIn } from '../wire/tool-calls.ts';
import { readToolOutput, type ToolOutput, textOf } from '../wire/tool-output.ts';
import { failureIn } from './failure.ts';
import type { Line } from './lines.ts';
import { ResponseCounter } from './responses.ts';
import { RESULT_KINDS, resultIn } from './results.ts';
import type { FileThread } from './thread.ts';

/** A turn as a session file tells it. Nothing in it is the user's text. */
export interface FileTurn {
  /** When its usage was written down. */
  at: number;
  response_id: string | null;
  prompt_id: string | null;
  model: string | null;
  purpose: Purpose;
  usage: Usage | null;
  error: TurnError | null;
  quota: QuotaReading[];
  /** Whether its prompt was answered with it. */
  isLast: boolean;
  conduct: Conduct;
}

/** What a turn did, as far as the lines that were read tell. */
export interface Conduct {
  started_at: number | null;
  ended_at: number | null;
  context_window: number | null;
  reasoning_effort: string | null;
  self_prompted: boolean;
  message_hash: string | null;
  calls: ToolCall[];
  /** Set where a call was seen and not read, since it was plainly no wait. */
  hasOtherCalls: boolean;
  answers: { at: number; outputs: Map<string, ToolOutput>; results: ToolResult[] } | null;
}

/** Folds the lines of one thread's file into its turns. */
export class FileTurns {
  readonly turns: FileTurn[] = [];
  readonly #thread: FileThread;
  readonly #hash: KeyedHash;
  readonly #counter: ResponseCounter;
  #prompt = { id: null as string | null, window: null as number | null, isSelfMade: false };
  #settings = { model: null as string | null, effort: null as string | null };
  /** The next request goes out right after its last input is written. */
  #inputAt: number | null = null;
  #limits: { text: string; quota: QuotaReading[] } | null = null;
  #next = noConduct();
  /** The turn whose calls are being answered. */
  #caller = this.#next;
  /** The latest turn of this prompt. */
  #last: FileTurn | null = null;

  constructor(thread: FileThread, hash: KeyedHash) {
    this.#thread = thread;
    this.#hash = hash;
    this.#counter = new ResponseCounter(thread.id);
  }

  read(line: Line): void {
    const { kind, at, payload } = line;
    this.#counter.locate(line);
    if (kind === 'token_usage_record') this.#addResponse(at, this.#counter.inRecord(payload), payload);
    else if (kind === 'token_count') this.#readCount(at, payload);
    else if (kind === 'turn_context') this.#readSettings(at, payload);
    else if (kind === 'task_started') this.#startPrompt(at, payload);
    else if (this.#counter.isInCopy) return;
    else if (kind === 'task_complete') this.#endPrompt(at, payload);
    else if (kind === 'compacted') this.#noteCompaction(at);
    else if (kind.endsWith('_call') || (kind === 'message' && payload.role === 'assistant'))
      this.#readOutput(line);
    else if (kind.endsWith('_call_output') || RESULT_KINDS.includes(kind)) this.#readAnswer(line);
  }

  /** Takes a `token_count` line unparsed, where all that is new in it is the quota. Answers whether it did. */
  readEcho(text: string): boolean {
    if (!this.#counter.awaitsEcho) return false;

    // The quota is the line's last field, and seldom changes.
    if (this.#limits === null || text.slice(-this.#limits.text.length) !== this.#limits.text) {
      const start = text.indexOf('"rate_limits":');
      if (start === -1) return false;
      const payload = parseWithinLimits(`{${text.slice(start, text.lastIndexOf('}'))}`);
      this.#limits = { text: text.slice(start), quota: quotaInRateLimits(asObject(payload).rate_limits) };
    }
    this.#counter.skipEcho(text);
    if (this.#last) this.#last.quota = this.#limits.quota;
    return true;
  }

  skipCall(): void {
    this.#next.hasOtherCalls = true;
  }

  #startPrompt(at: number, payload: JsonObject): void {
    const isSelfMade = asObject(payload.turn_attribution).turn_trigger === 'goal';
    this.#prompt = { id: idOf(payload.turn_id), window: asNumber(payload.model_context_window), isSelfMade };
    this.#inputAt = at;
    this.#next = noConduct();
    this.#last = null;
  }

  #readSettings(at: number, payload: JsonObject): void {
    this.#settings = { model: idOf(payload.model) ?? this.#settings.model, effort: idOf(payload.effort) };
    this.#inputAt = at;
  }

  #endPrompt(at: number, payload: JsonObject): void {
    const error = failureIn(asObject(payload.error), at);
    if (error) this.#add(at, { error });
    else if (this.#last && !payload.error) this.#last.isLast = true;
  }

  #readCount(at: number, payload: JsonObject): void {
    this.#prompt.window = asNumber(asObject(payload.info).model_context_window) ?? this.#prompt.window;
    this.#addResponse(at, this.#counter.inCount(payload), {});
    if (this.#last && payload.rate_limits) this.#last.quota = quotaInRateLimits(payload.rate_limits);
    this.#inputAt = at;
  }

  /** A compaction's response has no calls, and comes just before its result. Codex 0.135 may write none. */
  #noteCompaction(at: number): void {
    if (this.#last && this.#last.purpose !== 'compaction' && !hasCalls(this.#last.conduct))
      this.#last.purpose = 'compaction';
    else this.#add(at, { purpose: 'compaction' });
  }

  #readOutput({ at, kind, payload }: Line): void {
    const next = this.#next;
    const text = kind === 'message' ? textOf(payload.content).trim() : '';
    if (text) next.message_hash = this.#hash(`${next.message_hash ?? ''}${text}`);
    next.calls.push(...toolCallsIn(payload, this.#hash));
    next.started_at ??= this.#inputAt;
    next.ended_at = at;
    this.#caller = next;
  }

  #readAnswer(line: Line): void {
    const { at, kind, payload } = line;
    this.#caller.answers ??= { at, outputs: new Map(), results: [] };
    const { answers } = this.#caller;
    answers.at = at;
    this.#inputAt = at;
    if (RESULT_KINDS.includes(kind)) answers.results.push(resultIn(line, this.#thread.id, this.#hash));
    else answers.outputs.set(idOf(payload.call_id) ?? '', readToolOutput(textOf(payload.output), this.#hash));
  }

  #addResponse(at: number, usage: Usage | null, record: JsonObject): void {
    if (!usage) return;
    const { calls, hasOtherCalls } = this.#next;
    const { purpose } = this.#thread;
    const isPoll = (purpose === 'user' || purpose === 'subagent') && !hasOtherCalls && onlyWaits(calls);
    const model = idOf(record.model) ?? this.#settings.model;
    this.#add(at, {
      usage: usage.total_tokens > MOST_TOKENS ? null : usage,
      model,
      response_id: idOf(record.response_id),
      purpose: isPoll ? 'poll' : purpose,
    });
  }

  #add(at: number, known: Partial<FileTurn>): void {
    const conduct = this.#next;
    conduct.started_at ??= this.#inputAt;
    conduct.context_window = this.#prompt.window;
    conduct.reasoning_effort = this.#settings.effort;
    conduct.self_prompted = this.#prompt.isSelfMade;

    this.#last = {
      at,
      response_id: known.response_id ?? null,
      prompt_id: this.#prompt.id,
      model: known.model ?? this.#settings.model,
      purpose: known.purpose ?? this.#thread.purpose,
      usage: known.usage ?? null,
      error: known.error ?? null,
      quota: [],
      isLast: false,
      conduct,
    };
    this.turns.push(this.#last);
    this.#next = noConduct();
    this.#inputAt = at;
  }
}

function noConduct(): Conduct {
  return {
    started_at: null,
    ended_at: null,
    context_window: null,
    reasoning_effort: null,
    self_prompted: false,
    message_hash: null,
    calls: [],
    hasOtherCalls: false,
    answers: null,
  };
}

function hasCalls({ calls, hasOtherCalls }: Conduct): boolean {
  return hasOtherCalls || calls.length > 0;
}
