import type { Standing } from '../guard/policy.ts';
import type { Fact } from '../model/fact.ts';
import { byWeight, type Finding } from '../model/finding.ts';
import type { Thresholds } from '../model/thresholds.ts';
import type { Turn } from '../model/turn.ts';
import type { Totals } from '../model/usage.ts';
import { type Activity, NO_ACTIVITY, stepActivity } from './activity.ts';
import type { Detector } from './detector.ts';
import { budgetExceeded } from './detectors/budget-exceeded.ts';
import { DETECTORS } from './detectors.ts';

/** Raise this when a stored state would no longer mean the same: sessions are then replayed from their facts. */
export const DIAGNOSIS_VERSION = 3;

/** A session's facts, folded. It is a cache: `replay` rebuilds it. */
export interface Diagnosis {
  version: number;
  activity: Activity;
  /** By detector. One that is still in its initial state has no entry. */
  states: Record<string, unknown>;
}

/** All that a decision rests on, besides the time. */
export interface SessionSnapshot {
  id: string;
  totals: Totals;
  diagnosis: Diagnosis;
  inFlight: Turn[];
  thresholds: Thresholds;
  /** Absent where no guard rule is set. */
  standing?: Standing;
}

// The guard comes last, since a rule can block on what the others find.
const ALL_DETECTORS = Object.entries<Detector<unknown>>({ ...DETECTORS, budget_exceeded: budgetExceeded });

export const NO_DIAGNOSIS: Diagnosis = { version: DIAGNOSIS_VERSION, activity: NO_ACTIVITY, states: {} };

export function advance(diagnosis: Diagnosis, fact: Fact, thresholds: Thresholds): Diagnosis {
  const states: Diagnosis['states'] = {};
  for (const [name, detector] of ALL_DETECTORS) {
    const state = detector.step(diagnosis.states[name] ?? detector.initial, fact, thresholds);
    if (state !== detector.initial) states[name] = state;
  }
  return { version: DIAGNOSIS_VERSION, activity: stepActivity(diagnosis.activity, fact), states };
}

export function replay(facts: Fact[], thresholds: Thresholds): Diagnosis {
  return facts.reduce((diagnosis, fact) => advance(diagnosis, fact, thresholds), NO_DIAGNOSIS);
}

/** Active and past, the weightiest first. */
export function findingsOf(
  { diagnosis, inFlight, thresholds, standing }: SessionSnapshot,
  now: number,
): Finding[] {
  const found: Finding[] = [];
  const view = { now, inFlight, thresholds, standing, activity: diagnosis.activity, earlier: found };
  for (const [name, detector] of ALL_DETECTORS) {
    found.push(...detector.findings(diagnosis.states[name] ?? detector.initial, view));
  }
  return found.sort(byWeight);
}
