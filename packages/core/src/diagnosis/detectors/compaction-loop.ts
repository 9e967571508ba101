import { finding } from '../../model/finding.ts';
import { formatShortCount } from '../../model/format.ts';
import type { Thresholds } from '../../model/thresholds.ts';
import { isWork, type Turn } from '../../model/turn.ts';
import type { Detector } from '../detector.ts';
import { endsSubagent, noteOn, withoutThread, withThread } from '../threads.ts';
import { addWaste, formatWaste, NO_WASTE, type Waste, wasteEvidence, wasteOf } from '../waste.ts';

/** A thread's compactions since the last edit. */
interface Streak {
  thread_id: string;
  count: number;
  turn_id: number;
  at: number;
  /** The input of the last few, and of the turn after each. 0 where it is not known. */
  tokens_before: number[];
  tokens_after: number[];
  /** Of all but the first, until they are enough to be a loop. */
  waste: Waste;
}

interface State {
  streaks: Streak[];
  last_loop: Streak | null;
  waste: Waste;
}

const MOST_SIZES = 5;

export const compactionLoop: Detector<State> = {
  initial: { streaks: [], last_loop: null, waste: NO_WASTE },

  step(state, fact, thresholds) {
    if (fact.type === 'tool_result') {
      const mayHaveEdited = fact.result.may_edit && !fact.result.failed;
      return mayHaveEdited && state.streaks.length > 0 ? { ...state, streaks: [] } : state;
    }
    if (fact.type !== 'turn_ended' || !isWork(fact.turn) || fact.turn.status !== 'completed') return state;
    return fact.turn.purpose === 'compaction'
      ? afterCompaction(state, fact.turn, fact.at, thresholds)
      : afterTurn(state, fact.turn);
  },

  findings({ streaks, last_loop, waste }, { thresholds }) {
    const current = streaks.findLast(({ count }) => count >= thresholds.compaction_loop);
    const loop = current ?? last_loop;
    if (!loop) return [];

    const { turn_id, thread_id, count, tokens_before, tokens_after } = loop;
    return [
      finding('compaction_loop', {
        severity: 'careful',
        active: current !== undefined,
        at: loop.at,
        summary: `A thread compacted ${count} times with no edit seen between (a heuristic)${lastSizes(loop)}. Repeats cost ${formatWaste(waste)}.`,
        evidence: {
          turn_id,
          thread_id,
          compactions: count,
          tokens_before,
          tokens_after,
          heuristic: true,
          ...wasteEvidence(waste),
        },
      }),
    ];
  },
};

function afterCompaction(state: State, turn: Turn, at: number, thresholds: Thresholds): State {
  const before = noteOn(state.streaks, turn.thread_id);
  const count = (before?.count ?? 0) + 1;
  const waste = before ? addWaste(before.waste, wasteOf(turn)) : NO_WASTE;
  const loops = count >= thresholds.compaction_loop;
  const streak: Streak = {
    thread_id: turn.thread_id,
    count,
    turn_id: turn.id,
    at,
    tokens_before: [...(before?.tokens_before ?? []), turn.usage?.input_tokens ?? 0].slice(-MOST_SIZES),
    tokens_after: [...(before?.tokens_after ?? []), 0].slice(-MOST_SIZES),
    waste: loops ? NO_WASTE : waste,
  };
  return {
    streaks: withThread(state.streaks, streak),
    last_loop: loops ? streak : state.last_loop,
    waste: loops ? addWaste(state.waste, waste) : state.waste,
  };
}

function afterTurn(state: State, turn: Turn): State {
  const before = noteOn(state.streaks, turn.thread_id);
  if (!before) return state;
  const size = before.tokens_after.at(-1) === 0 ? turn.usage?.input_tokens : undefined;
  if (!size && !endsSubagent(turn)) return state;

  const streak = size ? { ...before, tokens_after: before.tokens_after.with(-1, size) } : before;
  return {
    ...state,
    streaks: endsSubagent(turn)
      ? withoutThread(state.streaks, turn.thread_id)
      : withThread(state.streaks, streak),
    last_loop: state.last_loop?.turn_id === streak.turn_id ? streak : state.last_loop,
  };
}

function lastSizes({ tokens_before, tokens_after }: Streak): string {
  const [before, after] = [tokens_before.at(-1), tokens_after.at(-1)];
  if (!before) return '';
  return `, last from ${formatShortCount(before)} ${after ? `to ${formatShortCount(after)} ` : ''}tokens`;
}
