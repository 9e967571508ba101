import type { Standing } from '../guard/policy.ts';
import type { Fact } from '../model/fact.ts';
import type { Finding } from '../model/finding.ts';
import type { Thresholds } from '../model/thresholds.ts';
import type { Turn } from '../model/turn.ts';
import type { Activity } from './activity.ts';

/** A session at one instant, apart from what a detector has noted for itself. */
export interface View {
  now: number;
  inFlight: Turn[];
  activity: Activity;
  thresholds: Thresholds;
  /** Absent where no guard rule is set. */
  standing?: Standing;
  /** What the detectors before this one have found. */
  earlier?: Finding[];
}

/**
 * Names a cause from a session's facts. Both functions are pure. `State` is stored as JSON with the
 * session, so it must stay small however long the session runs.
 */
export interface Detector<State> {
  initial: State;
  step(state: State, fact: Fact, thresholds: Thresholds): State;
  /** Both what holds now and what is past. */
  findings(state: State, view: View): Finding[];
}
