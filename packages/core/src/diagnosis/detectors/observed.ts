import type { Cause } from '../../model/causes.ts';
import type { Finding } from '../../model/finding.ts';
import type { Detector } from '../detector.ts';

type State = Partial<Record<Cause, Finding>>;

/** Keeps the findings that the supervisor and the guard report. */
export const observed: Detector<State> = {
  initial: {},

  step(state, fact) {
    if (fact.type === 'observed') return { ...state, [fact.finding.cause]: fact.finding };

    // What ended a run, or refused a request, stays in force until the session's next admitted turn.
    const isAdmitted = fact.type === 'turn_started' && fact.turn.status !== 'blocked';
    if (!isAdmitted || fact.turn.purpose === 'prewarm') return state;
    // Blocked output is no such thing: it lasts until the supervisor says that it is read again.
    const spent = Object.values(state).filter(({ active, cause }) => active && cause !== 'output_blocked');
    if (spent.length === 0) return state;
    return {
      ...state,
      ...Object.fromEntries(spent.map((found) => [found.cause, { ...found, active: false }])),
    };
  },

  findings: (state) => Object.values(state),
};
