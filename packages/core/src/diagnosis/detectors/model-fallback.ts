import { finding } from '../../model/finding.ts';
import { formatCount, plural } from '../../model/format.ts';
import { isWork } from '../../model/turn.ts';
import type { Detector } from '../detector.ts';

interface Fallback {
  turn_id: number;
  thread_id: string;
  at: number;
  requested: string | null;
  expected: string;
  served: string;
  /** For a name outside Codex's catalogue, all there is to go by is the name served before. */
  is_inferred: boolean;
}

interface State {
  turns: number;
  tokens: number;
  last: Fallback | null;
  is_ongoing: boolean;
}

export const modelFallback: Detector<State> = {
  initial: { turns: 0, tokens: 0, last: null, is_ongoing: false },

  step(state, fact) {
    if (fact.type !== 'turn_ended' || !isWork(fact.turn)) return state;
    const {
      id,
      thread_id,
      requested_model: requested,
      expected_model: expected,
      served_model: served,
    } = fact.turn;
    if (served === null) return state;

    if (expected === null) {
      // A subagent on a model of its own shows nothing about the one that was displaced.
      const isOver =
        state.last?.requested === requested ||
        state.last?.thread_id === thread_id ||
        fact.turn.purpose === 'user';
      return state.is_ongoing && isOver ? { ...state, is_ongoing: false } : state;
    }
    return {
      turns: state.turns + 1,
      tokens: state.tokens + (fact.turn.usage?.total_tokens ?? 0),
      last: {
        turn_id: id,
        thread_id,
        at: fact.at,
        requested,
        expected,
        served,
        is_inferred: !fact.turn.known_model,
      },
      is_ongoing: true,
    };
  },

  findings({ turns, tokens, last, is_ongoing }) {
    if (!last) return [];
    const { turn_id, at, requested, expected, served, is_inferred } = last;
    const extent = plural(turns, 'turn') + (tokens > 0 ? ` (${formatCount(tokens)} tokens)` : '');
    const caveat = is_inferred ? ' This is a heuristic: the name that the server reports has changed.' : '';
    return [
      finding('model_fallback', {
        severity: 'careful',
        active: is_ongoing,
        at,
        summary: `${served} answered ${extent} in place of ${expected}.${caveat}`,
        evidence: {
          turn_id,
          turns,
          total_tokens: tokens,
          requested_model: requested,
          expected_model: expected,
          served_model: served,
        },
      }),
    ];
  },
};
