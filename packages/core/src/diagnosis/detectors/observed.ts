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
    const past = Object.values(state).map((finding) => [finding.cause, { ...finding, active: false }]);
    return Object.fromEntries(past);
  },

  findings: (state) => Object.values(state),
};
