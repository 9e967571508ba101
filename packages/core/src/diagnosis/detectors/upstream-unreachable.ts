import { finding } from '../../model/finding.ts';
import { formatDuration } from '../../model/format.ts';
import type { TurnError } from '../../model/turn.ts';
import type { Detector } from '../detector.ts';
import { isAdmittedWork } from '../last-word.ts';

interface State {
  last: { began_at: number; ended_at: number | null; error: TurnError } | null;
  /** The length of those before the last. */
  earlier_ms: number;
  /** Whether the run ended before the outage did. */
  gave_up: boolean;
}

export const upstreamUnreachable: Detector<State> = {
  initial: { last: null, earlier_ms: 0, gave_up: false },

  step(state, fact) {
    const { last } = state;
    const isOngoing = last !== null && last.ended_at === null;
    if (fact.type === 'outage_began' && !isOngoing) {
      const earlier_ms = state.earlier_ms + (last ? (last.ended_at ?? fact.at) - last.began_at : 0);
      return { last: { began_at: fact.at, ended_at: null, error: fact.error }, earlier_ms, gave_up: false };
    }

    const wasAnswered = fact.type === 'turn_ended' && fact.turn.first_event_ms !== null;
    if (isOngoing && (fact.type === 'outage_ended' || fact.type === 'run_ended' || wasAnswered)) {
      return { ...state, last: { ...last, ended_at: fact.at }, gave_up: fact.type === 'run_ended' };
    }
    return state.gave_up && isAdmittedWork(fact) ? { ...state, gave_up: false } : state;
  },

  findings({ last, earlier_ms, gave_up }, { now }) {
    if (!last) return [];
    const { code, evidence } = last.error;
    const isOngoing = last.ended_at === null;
    const lasted = (last.ended_at ?? now) - last.began_at;
    const through = evidence.proxy_variable ? ` through the proxy in ${evidence.proxy_variable}` : '';
    const verb = isOngoing ? 'has been unreachable' : 'was unreachable';

    return [
      finding('upstream_unreachable', {
        severity: gave_up ? 'stop' : 'careful',
        active: isOngoing || gave_up,
        at: last.ended_at ?? last.began_at,
        summary: `${evidence.host} ${verb}${through} for ${formatDuration(lasted)}${code ? ` (${code})` : ''}.`,
        next_action: isOngoing ? undefined : 'Check the network, the server and the base URL.',
        evidence: { ...evidence, code, lost_ms: earlier_ms + lasted },
      }),
    ];
  },
};
