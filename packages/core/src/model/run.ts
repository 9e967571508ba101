import type { ActionNote } from './action.ts';
import type { Cause } from './causes.ts';
import type { Finding } from './finding.ts';
import type { Totals } from './usage.ts';

/** Set for all that a run starts. It finds the descendants whose parents have died, and tells the hook its run. */
export const RUN_VARIABLE = 'BLACKBOX_RUN_ID';

export const VERDICTS = [
  'completed',
  'verified',
  'failed',
  'no_work',
  'unverified',
  'blocked',
  'timed_out',
  'interrupted',
  'lost',
] as const;
export type Verdict = (typeof VERDICTS)[number];

/** `server` is Codex driven over a protocol, as `app-server` is. */
export type RunMode = 'headless' | 'tui' | 'server';

/** A pid alone can be reused; with its start time it names one process. */
export interface ProcessId {
  pid: number;
  started: string;
}

export interface Budget {
  max_tokens?: number;
  max_cost?: number;
  max_turns?: number;
}

/** What the supervisor says of a run when it registers. Holds no secret. */
export interface RunPlan {
  label: string | null;
  mode: RunMode;
  project: string;
  codex_home: string;
  started_at: number;
  supervisor: ProcessId;
  /** Where the recorder writes the receipt, should the supervisor die. */
  receipt_file: string | null;
  capture: boolean;
  stall_timeout_ms: number | null;
  budget: Budget;
}

/** What the wire and the session file have shown of a run so far. */
export interface RunWork {
  /** The session that the user's turns last went to. */
  session_id: string | null;
  totals: Totals;
  first_request_at: number | null;
  longest_silence_ms: number;
  /** Since when no connection to the upstream can be made. */
  unreachable_since: number | null;
  completed_turns: number;
  turns_with_output: number;
  /** Commands, and edits that worked. */
  commands: number;
  /** Commands that did not start, by reason. */
  start_failures: Record<string, number>;
  /** Whether the guard has refused a request. */
  blocked: boolean;
  /** The latest action that a rule has put to a person. */
  last_ask?: Pick<ActionNote, 'action_id' | 'tool' | 'program' | 'rule'>;
}

/** How a run ended, as its supervisor saw it. */
export interface RunEnd {
  /** `null` when Codex was ended by a signal, or never seen to end. */
  codex_exit_code: number | null;
  /** The number of the signal that ended Codex. */
  codex_signal: number | null;
  /** The number of the signal with which the user stopped the run. */
  interrupted_by: number | null;
  /** The cause for which the supervisor, or the reaper, ended the run. */
  stopped_for: Cause | null;
  verification: { passed: boolean; attempts: number } | null;
  first_byte_ms: number | null;
  total_ms: number;
}

/** What `--capture` kept of a run. */
export interface Capture {
  folder: string;
  /** Prewarms are kept too, but not counted, so this and `missing` sum to the run's turns. */
  pairs: number;
  missing: number;
  /** Files that passed the cap, and end early. */
  cut: number;
  /** Why any are missing or cut, in sentences. */
  problems: string[];
}

export interface Receipt {
  schema: 1;
  run_id: string;
  label: string | null;
  session_id: string | null;
  project: string;
  /** ISO 8601. */
  started_at: string;
  verdict: Verdict;
  cause: Cause | null;
  /** `null` for a lost run: nobody was left to return one. */
  exit_code: number | null;
  codex_exit_code: number | null;
  verification: RunEnd['verification'];
  findings: Finding[];
  totals: Totals;
  capture?: Capture;
  timings: {
    first_byte_ms: number | null;
    first_request_ms: number | null;
    longest_silence_ms: number;
    total_ms: number;
  };
}

export interface Run extends RunPlan {
  id: string;
  /** What the supervisor is running now: Codex, or the check. */
  processes: ProcessId[];
  work: RunWork;
  /** What the supervisor has reported, the latest of each cause. */
  findings: Finding[];
  capture_problems?: string[];
  /** Set as the run ends. */
  captured?: Capture;
  receipt: Receipt | null;
}
