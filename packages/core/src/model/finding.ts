import type { Source } from './causes/entry.ts';
import { CAUSES, type Cause } from './causes.ts';
import type { Evidence } from './turn.ts';

/** Mildest first. */
export const SEVERITIES = ['info', 'careful', 'cooldown', 'stop', 'blocked'] as const;
export type Severity = (typeof SEVERITIES)[number];

export interface Finding {
  cause: Cause;
  severity: Severity;
  active: boolean;
  source: Source;
  /** What was seen, and what it cost. */
  summary: string;
  next_action: string;
  evidence: Evidence;
  /** When it was last seen, in epoch milliseconds. */
  at: number;
  /** The end of a cooldown. */
  until?: number;
  /** Of a `cache_miss`, in the postmortem of captured runs. It holds text, and is never stored. */
  difference?: Difference;
}

/** Where two requests first differ, with an excerpt of each. */
export interface Difference {
  path: string;
  before: string;
  after: string;
  before_file: string;
  after_file: string;
}

export type FindingDetails = Pick<Finding, 'severity' | 'summary' | 'at'> & Partial<Omit<Finding, 'cause'>>;

/** An active finding, with the catalogue's source and next action unless `details` has better ones. */
export function finding(cause: Cause, details: FindingDetails): Finding {
  const { source, fix } = CAUSES[cause];
  const { severity, active = true, summary, next_action = fix, evidence = {}, ...rest } = details;
  return { cause, severity, active, source, summary, next_action, evidence, ...rest };
}

/** Active before past, then the more severe, then the more recent. */
export function byWeight(left: Finding, right: Finding): number {
  return (
    Number(right.active) - Number(left.active) ||
    SEVERITIES.indexOf(right.severity) - SEVERITIES.indexOf(left.severity) ||
    right.at - left.at
  );
}
