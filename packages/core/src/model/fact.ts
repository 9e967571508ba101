import type { Breach } from '../guard/breach.ts';
import type { ActionNote } from './action.ts';
import type { Cause } from './causes.ts';
import type { Finding } from './finding.ts';
import type { RunMode, Verdict } from './run.ts';
import type { ToolResult } from './tool.ts';
import type { Turn, TurnError } from './turn.ts';

export type TurnFact = { type: 'turn_started' | 'turn_ended'; at: number; turn: Turn };

/** A WebSocket handshake that failed, with the thread and purpose of the request that it was made for. */
export type UpgradeFact = {
  type: 'upgrade_failed';
  at: number;
  duration_ms: number;
  error: TurnError;
} & Pick<Turn, 'thread_id' | 'depth' | 'purpose'>;

/** All that can be learned of a session apart from its turns. */
export type SideFact =
  | { type: 'tool_result'; at: number; result: ToolResult }
  | UpgradeFact
  | { type: 'outage_began'; at: number; error: TurnError }
  | { type: 'outage_ended'; at: number }
  | { type: 'run_joined'; at: number; run_id: string; mode: RunMode }
  | { type: 'run_ended'; at: number; run_id: string; verdict: Verdict; cause: Cause | null }
  /** The machine slept or its clock was set: what is still going on began `by_ms` later, by the clock as it is now. */
  | { type: 'clock_jumped'; at: number; by_ms: number }
  | { type: 'action'; at: number; action: ActionNote }
  | { type: 'refused'; at: number; breach: Breach }
  /** A finding made outside the detectors, by the supervisor or a rule. It replaces the last of its cause. */
  | { type: 'observed'; at: number; finding: Finding };

/** One thing that happened in a session. A session's facts, in order, are all that its diagnosis rests on. */
export type Fact = TurnFact | SideFact;
