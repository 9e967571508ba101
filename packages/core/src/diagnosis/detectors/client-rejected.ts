import { finding } from '../../model/finding.ts';
import { formatCount, formatDuration, plural } from '../../model/format.ts';
import { isWork, type Turn } from '../../model/turn.ts';
import type { Detector } from '../detector.ts';
import { type OpenFailure, openFailure, standingOf, stepOpenFailure } from '../last-word.ts';
import { addWaste, NO_WASTE, type Waste, wasteEvidence, wasteOf } from '../waste.ts';

interface Reply {
  turn_id: number;
  thread_id: string;
  at: number;
  /** The field that Codex cannot read, where one is known. */
  field: string | null;
  waste: Waste;
}

interface State {
  /** Each thread's last turn, where that completed: only the next one shows whether Codex took it. */
  replies: Reply[];
  rejected: { count: number; waste: Waste; last: Reply } | null;
  /** A reply that Codex has probably rejected too, with no repeat yet to show it. */
  suspect: { reply: Reply; open: OpenFailure } | null;
}

const MOST_THREADS = 16;

export const clientRejected: Detector<State> = {
  initial: { replies: [], rejected: null, suspect: null },

  step(state, fact, thresholds) {
    const open = stepOpenFailure(state.suspect?.open ?? null, fact, thresholds);
    const suspect = state.suspect && open ? { ...state.suspect, open } : null;
    if (fact.type !== 'turn_ended' || !isWork(fact.turn))
      return state.suspect ? { ...state, suspect } : state;

    const { turn } = fact;
    const repeated = state.replies.find(({ turn_id }) => turn_id === turn.retry_of);
    const rejected = repeated ? withReply(state.rejected, repeated) : state.rejected;
    const others = state.replies.filter(({ thread_id }) => thread_id !== turn.thread_id);
    if (turn.status !== 'completed') return { replies: others, rejected, suspect };

    const reply = replyOf(turn, fact.at);
    // Where the flaw is known, a repeat that lacks it is the cure.
    const isSuspect = reply.field !== null || repeated?.field === null;
    return {
      replies: [...others, reply].slice(-MOST_THREADS),
      rejected,
      suspect: isSuspect ? { reply, open: openFailure(turn, fact.at) } : suspect,
    };
  },

  findings({ rejected, suspect }, view) {
    // A suspicion needs more behind it: a failed run, or the same flaw in a reply that was repeated.
    const hasFailed = suspect?.open.run_end?.verdict === 'failed';
    const isRepeatedFlaw = suspect?.reply.field && suspect.reply.field === rejected?.last.field;
    const confirmed = suspect && (hasFailed || isRepeatedFlaw) ? suspect : null;
    const all = confirmed ? withReply(rejected, confirmed.reply) : rejected;
    if (!all) return [];

    const { count, waste, last } = all;
    const why = last.field
      ? `: ${last.field} is missing`
      : ', so it probably could not read the reply (a heuristic)';
    const tokens = waste.tokens > 0 ? `${formatCount(waste.tokens)} tokens and ` : '';
    return [
      finding('client_rejected', {
        ...standingOf(confirmed?.open ?? null, view),
        at: last.at,
        summary: `Codex did not accept ${plural(count, 'completed turn')}${why}. That cost ${tokens}${formatDuration(waste.ms)}.`,
        evidence: { turn_id: last.turn_id, turns: count, field: last.field, ...wasteEvidence(waste) },
      }),
    ];
  },
};

function replyOf(turn: Turn, at: number): Reply {
  const field = turn.usage_flaw?.kind === 'malformed' ? turn.usage_flaw.detail : null;
  return { turn_id: turn.id, thread_id: turn.thread_id, at, field, waste: wasteOf(turn) };
}

function withReply(rejected: State['rejected'], last: Reply): State['rejected'] {
  return {
    count: (rejected?.count ?? 0) + 1,
    waste: addWaste(rejected?.waste ?? NO_WASTE, last.waste),
    last,
  };
}
