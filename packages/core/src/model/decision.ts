import type { Cause } from './causes.ts';
import type { Finding } from './finding.ts';
import type { Totals } from './usage.ts';

export const STATES = ['watching', 'healthy', 'careful', 'cooldown', 'stop', 'blocked', 'ended'] as const;
export type State = (typeof STATES)[number];

export type Phase = 'awaiting_response' | 'streaming' | 'running_tool' | 'idle';

export interface ContextUse {
  used_tokens: number;
  window_tokens: number | null;
  ratio: number | null;
}

/** The one state of a session now. Every surface shows this. */
export interface Decision {
  schema: 1;
  state: State;
  session_id: string | null;
  cause: Cause | null;
  reason: string;
  next_action: string;
  /** The end of a cooldown, in epoch milliseconds. */
  until: number | null;
  phase: Phase | null;
  /** Of a turn in flight: how long it has been silent. Otherwise: how long the phase has lasted. */
  phase_seconds: number | null;
  /** The tool that is running. */
  tool: string | null;
  /** The active ones. */
  findings: Finding[];
  totals: Totals;
  context: ContextUse;
}
