import type { Cause } from '../model/causes.ts';
import type { Decision, State } from '../model/decision.ts';
import type { Finding } from '../model/finding.ts';
import type { Receipt, Verdict } from '../model/run.ts';
import type { ToolResult } from '../model/tool.ts';
import type { Purpose, Turn } from '../model/turn.ts';
import type { Totals } from '../model/usage.ts';

/** All that is known of one session, or of a run that had none. Times are epoch milliseconds. */
export interface Postmortem {
  schema: 1;
  session_id: string | null;
  outcome: Outcome;
  /** As `status` gives it now. In a session that has exited, nothing else depends on the clock. */
  decision: Decision;
  project: string | null;
  model: string | null;
  live: boolean;
  /** Whether it has turns that are known only from Codex's files. Their `transport` is `null`. */
  imported: boolean;
  /** `null` where nothing has been recorded. */
  started_at: number | null;
  /** Of a live session: now. */
  ended_at: number | null;
  totals: Totals;
  time: TimeSpent;
  lost: Losses;
  by_purpose: PurposeShare[];
  by_thread: ThreadShare[];
  by_tool: ToolShare[];
  quota: QuotaMove[];
  /** Active and past, the weightiest first. */
  findings: Finding[];
  /** Made of Blackbox's own words, so that recorded text cannot instruct the model. `null` with no turn. */
  continue_prompt: string | null;
  /** The receipts of the runs that have ended, oldest first. */
  runs: Receipt[];
  /** The folders in which `--capture` has kept its runs' traffic, where there are any. */
  captures?: string[];
  /** Every turn, prewarms included, in the order in which they started. */
  turns: Turn[];
  tool_spans: ToolSpan[];
  tool_results: TimedToolResult[];
}

/** How it ended, or how it stands, and the likeliest cause. */
export interface Outcome {
  /** Of the last run, once that has ended. */
  verdict: Verdict | null;
  /** When it exited; of a live session, now. */
  state: State;
  cause: Cause | null;
  summary: string;
  next_action: string;
}

/** The three parts sum to `total_ms`. An instant counts once, however many threads are busy in it. */
export interface TimeSpent {
  total_ms: number;
  /** A turn was in flight. */
  model_ms: number;
  /** No turn was in flight, and a tool call was open. */
  tool_ms: number;
  /** Start-up, checks, pauses before retries, and waiting for the user. */
  other_ms: number;
}

/** A stalled turn that was then repeated is in both `retry_ms` and `stall_ms`. */
export interface Losses {
  retries: number;
  /** From the start of each repeated turn to the start of its retry. */
  retry_ms: number;
  stall_ms: number;
  /** What the findings' evidence says that each cause cost. */
  by_cause: CauseLoss[];
}

export interface CauseLoss {
  cause: Cause;
  lost_ms: number | null;
  extra_tokens: number | null;
  extra_cost_usd: number | null;
}

/** Some of the turns, prewarms left out. The shares of one breakdown sum to the session's totals. */
export interface Share {
  totals: Totals;
  /** Summed over the turns, so parallel ones each count. */
  model_ms: number;
}

export interface PurposeShare extends Share {
  purpose: Purpose;
}

export interface ThreadShare extends Share {
  thread_id: string;
  /** `main`, `agent 1`, `review 1`… */
  name: string;
  parent_thread_id: string | null;
  depth: number;
  peak_context_ratio: number | null;
}

/** A turn's tokens and time go to the tool that it called; of several, to the first that is not a wait. */
export interface ToolShare extends Share {
  /** `null` for the turns that called none. */
  tool: string | null;
  calls: number;
  results: number;
  failures: number;
  output_bytes: number;
  /** The sum of its spans. */
  tool_ms: number;
}

/** From a turn that called a tool to its thread's next request. It includes any wait for approval. */
export interface ToolSpan {
  thread_id: string;
  turn_id: number;
  tool: string;
  started_at: number;
  ended_at: number;
}

export interface TimedToolResult extends ToolResult {
  /** When the recorder learned of it. */
  at: number;
}

/** Percentages are points of the window. */
export interface QuotaMove {
  limit: string;
  window_minutes: number;
  first_percent: number;
  last_percent: number;
  /** Summed across resets. */
  moved_percent: number;
  resets: number;
  /** An estimate of the points that no recorded turn explains. `null` where the readings are too few to tell. */
  estimated_unexplained_percent: number | null;
}
