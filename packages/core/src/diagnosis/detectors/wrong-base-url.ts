import { correctionOf } from '../../model/base-url.ts';
import { type Finding, finding } from '../../model/finding.ts';
import type { Detector } from '../detector.ts';
import { type FailureState, failureDetector } from '../failures.ts';

interface State {
  failures: FailureState;
  /** The URL that last answered a turn. */
  working_url: string | null;
}

const notFound = failureDetector('wrong_base_url', ({ url }) => ({
  seen: `Every model request to ${url} got 404`,
  next_action: url === null ? undefined : correctionOf(url).advice,
}));

export const wrongBaseUrl: Detector<State> = {
  initial: { failures: notFound.initial, working_url: null },

  step(state, fact, thresholds) {
    const failures = notFound.step(state.failures, fact, thresholds);
    const hasWorked = fact.type === 'turn_ended' && fact.turn.status === 'completed';
    const working_url = hasWorked ? fact.turn.url : state.working_url;
    return failures === state.failures && working_url === state.working_url
      ? state
      : { failures, working_url };
  },

  findings: ({ failures, working_url }, view) =>
    notFound
      .findings(failures, view)
      .map((found) => (found.evidence.url === working_url ? asRejection(found) : found)),
};

/** A URL that has answered other turns is not wrong. */
function asRejection({ cause: _cause, ...found }: Finding): Finding {
  return finding('request_rejected', {
    ...found,
    summary: `${found.evidence.url} answered 404, though it has served other turns of this session.`,
    next_action: 'Try again, and check that the server still offers this model.',
  });
}
