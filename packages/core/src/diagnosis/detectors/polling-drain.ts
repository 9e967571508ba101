import { finding } from '../../model/finding.ts';
import { formatPercent, plural } from '../../model/format.ts';
import type { Thresholds } from '../../model/thresholds.ts';
import { isCounted } from '../../model/turn.ts';
import type { Detector } from '../detector.ts';
import { addWaste, formatWaste, NO_WASTE, tokenEvidence, type Waste, wasteOf } from '../waste.ts';

interface State {
  input_tokens: number;
  polls: number;
  poll_input_tokens: number;
  waste: Waste;
  last_poll: { at: number; turn_id: number } | null;
  has_drained: boolean;
}

export const pollingDrain: Detector<State> = {
  initial: {
    input_tokens: 0,
    polls: 0,
    poll_input_tokens: 0,
    waste: NO_WASTE,
    last_poll: null,
    has_drained: false,
  },

  step(state, fact, thresholds) {
    if (fact.type !== 'turn_ended' || !isCounted(fact.turn) || !fact.turn.usage) return state;
    const { turn } = fact;
    const input = fact.turn.usage.input_tokens;
    const counted = { ...state, input_tokens: state.input_tokens + input };
    if (turn.purpose !== 'poll') return counted;

    const next = {
      ...counted,
      polls: state.polls + 1,
      poll_input_tokens: state.poll_input_tokens + input,
      waste: addWaste(state.waste, wasteOf(turn)),
      last_poll: { at: fact.at, turn_id: turn.id },
    };
    return { ...next, has_drained: state.has_drained || isDraining(next, thresholds) };
  },

  findings(state, { thresholds }) {
    const { polls, waste, last_poll: last } = state;
    const active = isDraining(state, thresholds);
    if (!last || !(active || state.has_drained)) return [];

    const share = shareOf(state);
    return [
      finding('polling_drain', {
        // Waiting is legitimate, so it is never worse than this.
        severity: 'careful',
        active,
        at: last.at,
        summary: `${plural(polls, 'turn')} did nothing but wait, and took ${formatPercent(share)} of the session's input: ${formatWaste(waste)}.`,
        evidence: {
          turn_id: last.turn_id,
          turns: polls,
          input_share: Number(share.toFixed(3)),
          ...tokenEvidence(waste),
        },
      }),
    ];
  },
};

function isDraining(state: State, thresholds: Thresholds): boolean {
  return state.polls >= thresholds.polling_turns && shareOf(state) >= thresholds.polling_share;
}

function shareOf({ poll_input_tokens, input_tokens }: State): number {
  return poll_input_tokens / Math.max(1, input_tokens);
}
