import type { ActionNote } from './action.ts';
import type { Cause } from './causes.ts';
import type { ContextUse, State } from './decision.ts';
import type { Finding } from './finding.ts';
import type { Verdict } from './run.ts';
import type { ToolResult } from './tool.ts';
import type { Turn } from './turn.ts';

type TurnStart = Pick<Turn, 'thread_id' | 'purpose' | 'requested_model' | 'retry_of'> & { turn_id: number };
type TurnSummary = Pick<
  Turn,
  'thread_id' | 'purpose' | 'status' | 'served_model' | 'usage' | 'cost_usd' | 'duration_ms'
> & { turn_id: number; cause: Cause | null };

export type EventBody =
  | { type: 'session_start'; project: string | null }
  | { type: 'session_end'; verdict: Verdict | null; cause: Cause | null }
  | ({ type: 'turn_start' } & TurnStart)
  | ({ type: 'turn_summary' } & TurnSummary)
  | ({ type: 'context'; thread_id: string } & ContextUse)
  | { type: 'model_fallback'; requested: string; served: string }
  | { type: 'tool_intent'; thread_id: string; tool: string; program: string | null }
  | ({ type: 'tool_result' } & Pick<
      ToolResult,
      'thread_id' | 'tool' | 'program' | 'exit_code' | 'failed' | 'duration_ms' | 'source'
    >)
  | ({ type: 'action' } & ActionNote)
  | { type: 'finding'; finding: Finding }
  | { type: 'decision'; state: State; cause: Cause | null; reason: string; next_action: string }
  | { type: 'postmortem_ready' };

export type NewEvent = { at: number; session_id: string | null; run_id: string | null } & EventBody;

/** `id` only grows, so a reader's last one is its cursor. */
export type StoredEvent = { id: number } & NewEvent;
