import type { Cause } from '../model/causes.ts';
import type { Fact } from '../model/fact.ts';
import type { Finding } from '../model/finding.ts';
import type { Verdict } from '../model/run.ts';
import { thresholdsWith } from '../model/thresholds.ts';
import { endOf, newTurn, type Purpose, type Turn, type TurnError, turnError } from '../model/turn.ts';
import { NO_TOTALS } from '../model/usage.ts';
import { findingsOf, replay } from './diagnosis.ts';

// Facts for the tests of the wire's detectors. A turn's id is the time at which it starts.

export const MODEL_URL = 'https://api.openai.com/v1/responses';
export const SUBAGENT = { thread_id: 'child', depth: 1, purpose: 'subagent' } as const;

export function turnAt(at: number, known: Partial<Turn> = {}): Turn {
  const identity = { id: at, session_id: 'session', thread_id: 'main', started_at: at };
  return newTurn({ ...identity, url: MODEL_URL, transport: 'sse', ...known });
}

export function completed(at: number, known: Partial<Turn> = {}): Fact[] {
  const turn = turnAt(at, { status: 'completed', first_event_ms: 10, duration_ms: 100, ...known });
  return [started(turn), { type: 'turn_ended', at: endOf(turn), turn }];
}

export function failed(
  at: number,
  cause: Cause | null,
  error: Partial<TurnError> = {},
  known: Partial<Turn> = {},
): Fact[] {
  return completed(at, { status: 'failed', first_event_ms: null, error: turnError(cause, error), ...known });
}

export function started(turn: Turn): Fact {
  return { type: 'turn_started', at: turn.started_at, turn };
}

export function refusedUpgrade(
  at: number,
  cause: Cause | null,
  http_status: number,
  purpose: Purpose = 'user',
): Fact {
  const error = turnError(cause, { http_status, evidence: { url: MODEL_URL } });
  return { type: 'upgrade_failed', at, duration_ms: 50, error, thread_id: 'main', depth: 0, purpose };
}

export function runEnded(at: number, verdict: Verdict): Fact {
  return { type: 'run_ended', at, run_id: 'run', verdict, cause: null };
}

/** The findings of every detector, from state that has been through JSON as the stored state has. */
export function findingsAt(now: number, facts: (Fact | Fact[])[], inFlight: Turn[] = []): Finding[] {
  const thresholds = thresholdsWith();
  const diagnosis = JSON.parse(JSON.stringify(replay(facts.flat(), thresholds)));
  return findingsOf({ id: 'session', totals: NO_TOTALS, diagnosis, inFlight, thresholds }, now);
}
