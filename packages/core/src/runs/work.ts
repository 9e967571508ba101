// The tally that a verdict rests on.

import type { RunWork } from '../model/run.ts';
import type { ToolResult } from '../model/tool.ts';
import { hasOutput, isWork, type Turn, totalsOf } from '../model/turn.ts';
import { addTotals, NO_TOTALS } from '../model/usage.ts';

export const NO_WORK: RunWork = {
  session_id: null,
  totals: NO_TOTALS,
  first_request_at: null,
  longest_silence_ms: 0,
  unreachable_since: null,
  completed_turns: 0,
  turns_with_output: 0,
  commands: 0,
  start_failures: {},
  blocked: false,
};

export function withTurn(work: RunWork, turn: Turn): RunWork {
  const isAnswer = isWork(turn) && turn.purpose !== 'compaction';
  // A reply that could not be read may have held anything, and is not held against the run.
  const mayHaveOutput = hasOutput(turn) || turn.uninspected === 'reply';
  return {
    ...work,
    totals: addTotals(work.totals, totalsOf(turn)),
    longest_silence_ms: Math.max(work.longest_silence_ms, turn.longest_silence_ms ?? 0),
    completed_turns: work.completed_turns + Number(isAnswer && turn.status === 'completed'),
    turns_with_output: work.turns_with_output + Number(isAnswer && mayHaveOutput),
    blocked: work.blocked || (turn.status === 'blocked' && isWork(turn)),
  };
}

export function withResult(work: RunWork, { kind, start_failure: reason, failed }: ToolResult): RunWork {
  // An edit that worked is work, even where no command would start.
  if (kind !== 'command' && reason === null && !(kind === 'edit' && !failed)) return work;
  const { commands, start_failures: failures } = work;
  const start_failures = reason === null ? failures : { ...failures, [reason]: (failures[reason] ?? 0) + 1 };
  return { ...work, commands: commands + 1, start_failures };
}

/** Of two tallies of one run, either of which may have missed some of it. */
export function fuller(one: RunWork, other: RunWork): RunWork {
  const lead = one.totals.total_tokens - other.totals.total_tokens || one.totals.turns - other.totals.turns;
  const { commands, start_failures } = one.commands >= other.commands ? one : other;
  return {
    session_id: one.session_id ?? other.session_id,
    totals: lead >= 0 ? one.totals : other.totals,
    first_request_at: one.first_request_at ?? other.first_request_at,
    longest_silence_ms: Math.max(one.longest_silence_ms, other.longest_silence_ms),
    unreachable_since: one.unreachable_since,
    completed_turns: Math.max(one.completed_turns, other.completed_turns),
    turns_with_output: Math.max(one.turns_with_output, other.turns_with_output),
    commands,
    start_failures,
    blocked: one.blocked || other.blocked,
  };
}
