import type { Fact, TurnFact } from '../model/fact.ts';
import type { Finding } from '../model/finding.ts';
import type { Verdict } from '../model/run.ts';
import type { Thresholds } from '../model/thresholds.ts';
import { isWork, type Turn } from '../model/turn.ts';
import type { View } from './detector.ts';

// Codex never says that it has given up. It shows only in what follows a failure: a retry, an exit, or nothing.

/** A failure that nothing has cured or replaced yet. */
export interface OpenFailure {
  thread_id: string;
  depth: number;
  at: number;
  /** The end of the wait that the upstream asked for. */
  until: number | null;
  /** Whether it is of a kind that Codex does not retry. */
  is_final: boolean;
  /** The turn that is trying again. */
  retry_id: number | null;
  run_end: { at: number; verdict: Verdict } | null;
}

export type Standing = Pick<Finding, 'severity' | 'active' | 'until'>;

type Place = Pick<Turn, 'thread_id' | 'depth'>;

const PAST: Standing = { severity: 'careful', active: false };
const UNSETTLED: Standing = { severity: 'careful', active: true };
const LAST_WORD: Standing = { severity: 'stop', active: true };

export function openFailure(
  { thread_id, depth }: Place,
  at: number,
  { retryAt = null, isFinal = false }: { retryAt?: number | null; isFinal?: boolean } = {},
): OpenFailure {
  const until = retryAt !== null && retryAt > at ? retryAt : null;
  return { thread_id, depth, at, until, is_final: isFinal, retry_id: null, run_end: null };
}

/** `null` once the session has moved on, whether to success or to another failure. */
export function stepOpenFailure(
  open: OpenFailure | null,
  fact: Fact,
  thresholds: Thresholds,
): OpenFailure | null {
  if (open === null) return null;
  switch (fact.type) {
    case 'turn_started':
      if (!isAdmittedWork(fact)) return open;
      if (open.run_end) return null;
      if (fact.turn.thread_id !== open.thread_id) return open;
      return mayBeRetried(open, fact.at, thresholds) ? { ...open, retry_id: fact.turn.id } : null;
    case 'turn_ended':
      return isWork(fact.turn) && fact.turn.status !== 'blocked' && speaksFor(fact.turn, open) ? null : open;
    case 'upgrade_failed':
      return isWork(fact) && speaksFor(fact, open) ? null : open;
    case 'outage_began':
      return null;
    case 'clock_jumped':
      return open.run_end ? open : { ...open, at: open.at + fact.by_ms };
    case 'run_ended':
      return open.run_end ? open : { ...open, run_end: { at: fact.at, verdict: fact.verdict } };
    default:
      return open;
  }
}

export function standingOf(open: OpenFailure | null, { now, inFlight, thresholds }: View): Standing {
  if (open === null) return PAST;
  const { until, run_end } = open;

  const retry = inFlight.find(({ id }) => id === open.retry_id);
  if (retry) return retry.first_event_ms === null ? UNSETTLED : PAST;

  if (until !== null) {
    if (now < until) return { severity: 'cooldown', active: true, until };
    const failedAfterWaiting = run_end?.verdict === 'failed' && run_end.at >= until;
    return failedAfterWaiting ? LAST_WORD : PAST;
  }
  // A subagent's failure is for its parent to deal with.
  if (open.depth > 0) return run_end ? PAST : UNSETTLED;
  return mayBeRetried(open, now, thresholds) ? UNSETTLED : LAST_WORD;
}

export function isAdmittedWork(fact: Fact): fact is TurnFact {
  return fact.type === 'turn_started' && isWork(fact.turn) && fact.turn.status !== 'blocked';
}

function mayBeRetried(open: OpenFailure, now: number, { retry_wait }: Thresholds): boolean {
  return !open.is_final && open.run_end === null && now - (open.until ?? open.at) < retry_wait;
}

/** A subagent that goes on says nothing of a failure above it, or beside it. */
function speaksFor(place: Place, open: OpenFailure): boolean {
  return place.thread_id === open.thread_id || place.depth < open.depth;
}
