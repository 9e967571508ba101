import { finding } from '../../model/finding.ts';
import { plural } from '../../model/format.ts';
import { isWork } from '../../model/turn.ts';
import type { Detector } from '../detector.ts';

interface State {
  turns: number;
  last: { turn_id: number; at: number; detail: string } | null;
  /** Whether the latest usage was among them. */
  is_ongoing: boolean;
}

export const accountingAnomaly: Detector<State> = {
  initial: { turns: 0, last: null, is_ongoing: false },

  step(state, fact) {
    if (fact.type !== 'turn_ended' || !isWork(fact.turn) || fact.turn.usage === null) return state;
    const { id, usage_flaw: flaw } = fact.turn;
    if (flaw?.kind !== 'inconsistent') return state.is_ongoing ? { ...state, is_ongoing: false } : state;
    return {
      turns: state.turns + 1,
      last: { turn_id: id, at: fact.at, detail: flaw.detail },
      is_ongoing: true,
    };
  },

  findings({ turns, last, is_ongoing }) {
    if (!last) return [];
    const { turn_id, at, detail } = last;
    return [
      finding('accounting_anomaly', {
        severity: 'careful',
        active: is_ongoing,
        at,
        summary: `The upstream reported ${detail}. The token counts of ${plural(turns, 'turn')} cannot be trusted.`,
        evidence: { turn_id, turns, detail },
      }),
    ];
  },
};
