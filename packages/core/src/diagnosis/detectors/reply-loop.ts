import { finding } from '../../model/finding.ts';
import type { Purpose, Turn } from '../../model/turn.ts';
import type { Detector } from '../detector.ts';
import { noteOn, withoutThread, withThread } from '../threads.ts';
import { addWaste, formatWaste, NO_WASTE, type Waste, wasteEvidence, wasteOf } from '../waste.ts';

interface Streak {
  thread_id: string;
  prompt_id: string | null;
  message_hash: string;
  count: number;
  turn_id: number;
  at: number;
  /** Of its repeats, until they are enough to be a loop. */
  waste: Waste;
}

interface State {
  streaks: Streak[];
  longest: Streak | null;
  waste: Waste;
}

/** Every subagent that ends leaves a streak of one. A thread that loops is always among the latest. */
const MOST_STREAKS = 8;
/** A reviewer rightly gives the same ruling again and again. */
const REPLYING: Purpose[] = ['user', 'subagent', 'poll'];

export const replyLoop: Detector<State> = {
  initial: { streaks: [], longest: null, waste: NO_WASTE },

  step(state, fact, thresholds) {
    if (!('turn' in fact) || !REPLYING.includes(fact.turn.purpose)) return state;
    const { turn } = fact;
    const { thread_id, prompt_id } = turn;
    const before = noteOn(state.streaks, thread_id);
    const continued = before && !hasNewInput(turn, before) ? before : null;
    const broken = before ? { ...state, streaks: withoutThread(state.streaks, thread_id) } : state;
    if (fact.type === 'turn_started') return continued || turn.status === 'blocked' ? state : broken;

    if (turn.status !== 'completed') return state;
    const { message_hash } = turn;
    if (message_hash === null || turn.tool_calls.length > 0) return broken;
    const repeated = continued?.message_hash === message_hash ? continued : null;
    // Codex asking again for a reply that it could not read is `client_rejected`.
    if (repeated && turn.retry_of === repeated.turn_id)
      return { ...state, streaks: withThread(state.streaks, { ...repeated, turn_id: turn.id }) };

    const count = (repeated?.count ?? 0) + 1;
    const waste = repeated ? addWaste(repeated.waste, wasteOf(turn)) : NO_WASTE;
    const loops = count >= thresholds.reply_loop;
    const streak = {
      thread_id,
      prompt_id,
      message_hash,
      count,
      turn_id: turn.id,
      at: fact.at,
      waste: loops ? NO_WASTE : waste,
    };
    return {
      streaks: withThread(state.streaks, streak, MOST_STREAKS),
      longest: loops && count >= (state.longest?.count ?? 0) ? streak : state.longest,
      waste: loops ? addWaste(state.waste, waste) : state.waste,
    };
  },

  findings({ streaks, longest, waste }, { thresholds }) {
    const current = streaks.findLast(({ count }) => count >= thresholds.reply_loop);
    const loop = current ?? longest;
    if (!loop) return [];

    return [
      finding('reply_loop', {
        severity: 'stop',
        active: current !== undefined,
        at: loop.at,
        summary: `The model gave the same reply ${loop.count} times, with no tool call and no new prompt. Repeats cost ${formatWaste(waste)}.`,
        evidence: {
          turn_id: loop.turn_id,
          thread_id: loop.thread_id,
          replies: loop.count,
          ...wasteEvidence(waste),
        },
      }),
    ];
  },
};

/** Where a client names no prompts, each request may hold a new one. */
function hasNewInput({ prompt_id, self_prompted }: Turn, streak: Streak): boolean {
  return !self_prompted && (prompt_id === null || prompt_id !== streak.prompt_id);
}
