import type { Cause } from './causes.ts';
import type { QuotaReading } from './quota.ts';
import type { ToolCall } from './tool.ts';
import { NO_TOTALS, type Totals, totalsOfTurn, type Usage } from './usage.ts';

export const PROVIDER = 'codex_responses';

export const PURPOSES = [
  'prewarm',
  'compaction',
  'review',
  'background',
  'poll',
  'subagent',
  'user',
] as const;
export type Purpose = (typeof PURPOSES)[number];

export const ENDED_STATUSES = [
  'completed',
  'failed',
  'incomplete',
  'cancelled',
  'blocked',
  'unknown',
] as const;
export type TurnStatus = 'in_flight' | (typeof ENDED_STATUSES)[number];

export type Transport = 'websocket' | 'sse';

/** How far a turn has come. `keepalives_only` is streaming in which the last thing heard was a keepalive. */
export type Stage = 'connecting' | 'before_headers' | 'before_first_event' | 'mid_stream' | 'keepalives_only';

export type Evidence = Record<string, string | number | boolean | null | string[] | number[]>;

export interface TurnError {
  /** `null` for a routine refusal that Codex answers by reconnecting. */
  cause: Cause | null;
  code: string | null;
  /** Redacted. */
  message: string | null;
  http_status: number | null;
  /** When the upstream said to come back, in epoch milliseconds. */
  retry_at: number | null;
  evidence: Evidence;
}

/** Where a request first differs from its thread's previous one, which is where a prompt cache stops. */
export type PrefixChange = 'intact' | 'model' | 'instructions' | 'tools' | 'settings' | `input[${number}]`;

/** One model request and its response. Times are epoch milliseconds. The store and the JSON output share this shape. */
export interface Turn {
  id: number;
  provider: typeof PROVIDER;
  session_id: string;
  thread_id: string;
  parent_thread_id: string | null;
  /** How many subagents down the thread is: 0 for the root. */
  depth: number;
  run_id: string | null;
  /** Codex's id for one user prompt, shared by all the turns that answer it. */
  prompt_id: string | null;
  /** Whether Codex gave itself that prompt, to go on with a goal. */
  self_prompted: boolean;
  response_id: string | null;
  request_id: string | null;
  /** The turn that this one repeats. */
  retry_of: number | null;
  purpose: Purpose;
  /** `null` for a turn known only from a session file. */
  transport: Transport | null;
  /** The URL that the request went to, without userinfo or query values. */
  url: string | null;
  status: TurnStatus;
  stage: Stage;
  requested_model: string | null;
  served_model: string | null;
  /** Set on a fallback: the model that should have answered. */
  expected_model: string | null;
  /** Whether the requested model is in Codex's catalogue. */
  known_model: boolean;
  reasoning_effort: string | null;
  usage: Usage | null;
  /** What was wrong with the usage as it was reported. */
  usage_flaw: { kind: 'inconsistent' | 'malformed'; detail: string } | null;
  cost_usd: number | null;
  /** What it would have cost with all of its input cached. */
  cached_cost_usd: number | null;
  /** Codex's effective window for the model. */
  context_window: number | null;
  started_at: number;
  /** The last sign of progress. Keepalives are none. */
  progress_at: number;
  first_event_ms: number | null;
  longest_silence_ms: number | null;
  duration_ms: number | null;
  /** Output deltas so far, about one a token, and the time from the first to the last. */
  deltas: number;
  generation_ms: number;
  request_bytes: number | null;
  image_bytes: number;
  prefix: PrefixChange | null;
  /** A keyed hash of the reply's text; `null` when it had none. */
  message_hash: string | null;
  tool_calls: ToolCall[];
  quota: QuotaReading[];
  /** The part that was forwarded without being understood. */
  uninspected: 'request' | 'reply' | null;
  error: TurnError | null;
}

type TurnIdentity = Pick<Turn, 'id' | 'session_id' | 'thread_id' | 'started_at'>;

/** A turn of which nothing is known yet but `known`. */
export function newTurn(known: TurnIdentity & Partial<Turn>): Turn {
  const { id, session_id, thread_id, started_at } = known;
  const blank: Turn = {
    id,
    provider: PROVIDER,
    session_id,
    thread_id,
    parent_thread_id: null,
    depth: 0,
    run_id: null,
    prompt_id: null,
    self_prompted: false,
    response_id: null,
    request_id: null,
    retry_of: null,
    purpose: 'user',
    transport: null,
    url: null,
    status: 'in_flight',
    stage: 'before_headers',
    requested_model: null,
    served_model: null,
    expected_model: null,
    known_model: false,
    reasoning_effort: null,
    usage: null,
    usage_flaw: null,
    cost_usd: null,
    cached_cost_usd: null,
    context_window: null,
    started_at,
    progress_at: started_at,
    first_event_ms: null,
    longest_silence_ms: null,
    duration_ms: null,
    deltas: 0,
    generation_ms: 0,
    request_bytes: null,
    image_bytes: 0,
    prefix: null,
    message_hash: null,
    tool_calls: [],
    quota: [],
    uninspected: null,
    error: null,
  };
  return Object.assign(blank, known);
}

export function turnError(cause: Cause | null, details: Partial<TurnError> = {}): TurnError {
  return { cause, code: null, message: null, http_status: null, retry_at: null, evidence: {}, ...details };
}

/** Prewarms are left out of totals, as Codex leaves them out; so are requests that Blackbox refused. */
export function isCounted(turn: Turn): boolean {
  return turn.purpose !== 'prewarm' && turn.status !== 'blocked' && turn.status !== 'in_flight';
}

export function totalsOf(turn: Turn): Totals {
  return isCounted(turn) ? totalsOfTurn(turn.usage, turn.cost_usd) : NO_TOTALS;
}

/** A turn that the user's work depends on, unlike a prewarm or a hidden title request. */
export function isWork({ purpose }: Pick<Turn, 'purpose'>): boolean {
  return purpose !== 'prewarm' && purpose !== 'background';
}

export function hasOutput(turn: Turn): boolean {
  return turn.message_hash !== null || turn.tool_calls.length > 0;
}

export function modelOf(turn: Turn): string | null {
  return turn.served_model ?? turn.requested_model;
}

export function endOf(turn: Turn): number {
  return turn.started_at + (turn.duration_ms ?? 0);
}

export function contextFill({ usage, context_window: window }: Turn): number | null {
  return usage && window ? usage.total_tokens / window : null;
}
