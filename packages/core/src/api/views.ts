// What the dashboard's routes answer. Types only, so that a browser can import them. Times are epoch milliseconds.

import type { SessionSummary } from '../diagnosis/summary.ts';
import type { Allowance } from '../guard/allowance.ts';
import type { WaitingAction } from '../model/action.ts';
import type { Cause } from '../model/causes.ts';
import type { StoredEvent } from '../model/event.ts';
import type { Finding } from '../model/finding.ts';
import type { QuotaReading } from '../model/quota.ts';
import type { Totals } from '../model/usage.ts';

export type { Allowance } from '../guard/allowance.ts';
/** `GET /api/sessions/ID`. */
export type { Postmortem as SessionView } from '../postmortem/postmortem.ts';

/** Any answer but a 200. A 401 means signed out. */
export interface Refusal {
  error: string;
}

/** `POST /api/sign-in-codes`, with the data folder's token. */
export interface SignInCode {
  code: string;
  expires_at: number;
}

/** `POST /api/sign-in`, with `{ code }`. */
export interface SignIn {
  token: string;
  expires_at: number;
}

/** `GET /api/now`. */
export interface NowView {
  schema: 1;
  /** The server's clock, at which each `phase_seconds` was taken. */
  now: number;
  /** The id of the last event that this view reflects: pass it to `/api/events` as `after`. */
  cursor: number;
  /** The most severe first, then the latest started. */
  live: LiveSessionView[];
  /** The latest that have exited. */
  recent: SessionSummary[];
  quota: QuotaWindow[];
  /** What is wrong with the recorder itself, in sentences. */
  problems: string[];
}

export interface LiveSessionView extends SessionSummary {
  /** The active ones, weightiest first. */
  findings: Finding[];
  /** One for each guard limit that applies to it. */
  budget: Allowance[];
  turns_in_flight: number;
}

/** The last reading of a window. One that has reset since is at 0%, with no `resets_at`. */
export interface QuotaWindow extends QuotaReading {
  /** When it was read. */
  at: number;
  /** Its average since the window began. `null` where no reset is known. */
  burn_percent_per_hour: number | null;
  /** Set where, at that rate, it runs out before it resets. */
  runs_out_at: number | null;
}

/** `GET /api/events`: the data of each server-sent event, by the event's name. */
export interface StreamMessages {
  /** First on every connection, and again every 15 seconds while nothing else is sent. */
  ready: { now: number; cursor: number };
  /** A row of the events table. Its `id` is the cursor to reconnect with. */
  event: StoredEvent;
  /** These sessions' turns in flight have moved on. At most once a second; never replayed. */
  progress: { session_ids: string[] };
}

/** `GET /api/overview?since&until&model&project&timezone`. */
export interface OverviewView {
  schema: 1;
  now: number;
  /** The range that was counted: the one asked for, widened to quarters of an hour. `until` is outside it. */
  since: number;
  until: number;
  /** `null` for the recorder's own. */
  timezone: string | null;
  /** What the range holds, whatever the filter. */
  choices: { models: string[]; projects: string[] };
  totals: Totals;
  sessions: number;
  /** The most tokens first. Of sessions, only the biggest. */
  usage: Record<'model' | 'purpose' | 'project' | 'session', UsageRow[]>;
  /** The most frequent first. */
  counts: Record<Counted, Count[]>;
  spreads: Spreads;
  step: Step;
  /** One for each step of the range, the empty ones too. */
  periods: Period[];
  quota: QuotaWindow[];
  avoidable: AvoidableSpend;
}

export type Step = 'quarter_hour' | 'hour' | 'day' | 'week' | 'month';

export interface UsageRow {
  key: string;
  /** Only in a session's row. */
  project?: string | null;
  totals: Totals;
}

export interface AvoidableSpend {
  /** How many of the range's biggest sessions were looked at. */
  sessions_examined: number;
  /** The most tokens first. One turn can count under two causes, so they have no sum. */
  causes: Avoidable[];
}

export interface Avoidable {
  cause: Cause;
  extra_tokens: number;
  extra_cost_usd: number | null;
  sessions: number;
  /** Those whose extra tokens have no price. */
  unpriced_sessions: number;
  worst_session_id: string;
  next_action: string;
}

/** Requests by `status`, findings by `cause`, runs by `verdict`, refusals by `rule`, model fallbacks and tool calls. */
export type Counted = 'status' | 'cause' | 'verdict' | 'rule' | 'fallback' | 'tool';
export type Tallied = Exclude<Counted, 'verdict'>;

export interface Count {
  key: string;
  count: number;
}

/** `null` where no turn had that measure. */
export type Spreads = Record<'duration_ms' | 'first_event_ms' | 'context_fill', Spread | null>;

export interface Spread {
  p50: number;
  p95: number;
}

export interface Period {
  starts_at: number;
  totals: Totals;
  /** Requests that the upstream failed or left incomplete. */
  failed: number;
  spreads: Spreads;
}

/** `GET /api/actions` */
export interface WaitingView {
  schema: 1;
  waiting: WaitingAction[];
}
