import type { ActionNote } from '../../model/action.ts';
import type { Allowance } from '../allowance.ts';
import type { SessionSoFar } from '../rules/judge.ts';

/** One decision. Like every record, it holds names, sizes and keyed hashes, and no argument. */
export interface AuditedDecision extends ActionNote {
  at: number;
  run_id: string;
  session_id: string;
  /** Every rule that matched. */
  rules: string[];
  policy_hash: string;
  input_bytes: number;
  input_hash: string;
  /** Keyed hashes of the paths that it writes or deletes. */
  changes: string[];
  redacted: boolean;
  /** Who answered an `ask`. */
  answered_by: Answerer | null;
  /** What rules saw of the session, and what was left of each limit. */
  budget: SessionSoFar & { limits: Allowance[] };
}

export type Answerer = 'command' | 'dashboard';

export interface AuditEntry extends AuditedDecision {
  /** From 1, with no gaps. */
  number: number;
  /** The hash of the entry before it. */
  previous: string;
}
