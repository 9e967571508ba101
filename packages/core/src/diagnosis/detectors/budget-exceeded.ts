import { type Breach, findingOf, spendingBreach, stateBreach } from '../../guard/breach.ts';
import type { Detector } from '../detector.ts';

interface State {
  refused: number;
  last: { breach: Breach; at: number } | null;
  /** Whether a turn has been admitted since. */
  lifted: boolean;
}

/** Says that the next request will be refused, by the rules that the proxy enforces, and remembers those that were. */
export const budgetExceeded: Detector<State> = {
  initial: { refused: 0, last: null, lifted: true },

  step(state, fact) {
    if (fact.type === 'refused') {
      return {
        refused: state.lifted ? 1 : state.refused + 1,
        last: { breach: fact.breach, at: fact.at },
        lifted: false,
      };
    }
    const isAdmitted =
      fact.type === 'turn_started' && fact.turn.status !== 'blocked' && fact.turn.purpose !== 'prewarm';
    return isAdmitted && !state.lifted ? { ...state, lifted: true } : state;
  },

  findings({ refused, last, lifted }, { standing, activity, now, earlier = [] }) {
    const breach =
      standing && (spendingBreach(standing, activity, now) ?? stateBreach(standing, activity, earlier));
    if (breach && (!last || lifted || last.breach.rule !== breach.rule))
      return [findingOf(breach, 0, activity.last_at)];
    if (!last) return [];

    // A configured rule holds for as long as the config says. What ended a run holds until a turn is admitted.
    const active = Boolean(breach) || (!lifted && !last.breach.configured);
    return [{ ...findingOf(breach ?? last.breach, refused, last.at), active }];
  },
};
