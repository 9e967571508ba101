import { type Finding, finding } from '../../model/finding.ts';
import { formatDuration, plural } from '../../model/format.ts';
import { hostKindOf } from '../../model/hosts.ts';
import { isWork, type Stage, type Turn } from '../../model/turn.ts';
import type { Detector, View } from '../detector.ts';
import { type OpenFailure, openFailure, standingOf, stepOpenFailure } from '../last-word.ts';

interface State {
  count: number;
  cuts: number;
  lost_ms: number;
  /** Whether every one was a slow start that is to be expected. */
  all_expected: boolean;
  last: { at: number; turn_id: number; stage: Stage | null } | null;
  /** The last cut, until something follows it. */
  open: OpenFailure | null;
}

export const STAGE_WORDS: Record<Stage, string> = {
  connecting: 'while connecting',
  before_headers: 'before the response headers',
  before_first_event: 'before the first event',
  mid_stream: 'mid-stream',
  keepalives_only: 'with only keepalives arriving',
};

export const streamStalled: Detector<State> = {
  initial: { count: 0, cuts: 0, lost_ms: 0, all_expected: true, last: null, open: null },

  step(before, fact, thresholds) {
    const open = stepOpenFailure(before.open, fact, thresholds);
    const state = open === before.open ? before : { ...before, open };
    if (fact.type !== 'turn_ended' || !isWork(fact.turn)) return state;
    const { turn } = fact;
    const silence = turn.longest_silence_ms ?? 0;
    const wasCut = turn.error?.cause === 'stream_stalled';
    if (!wasCut && silence < thresholds.stall_warning) return state;

    return {
      count: state.count + 1,
      cuts: state.cuts + Number(wasCut),
      lost_ms: state.lost_ms + silence,
      all_expected: state.all_expected && !wasCut && isExpected(turn),
      last: { at: fact.at, turn_id: turn.id, stage: turn.status === 'completed' ? null : turn.stage },
      open: wasCut ? openFailure(turn, fact.at) : open,
    };
  },

  findings: (state, view) => [...stalledNow(view), ...stalledBefore(state, view)],
};

function stalledNow({ inFlight, now, thresholds }: View): Finding[] {
  const [turn] = inFlight
    .filter(
      (open) =>
        isWork(open) && open.stage !== 'connecting' && now - open.progress_at >= thresholds.stall_warning,
    )
    .sort(
      (left, right) =>
        Number(isExpected(left)) - Number(isExpected(right)) || left.progress_at - right.progress_at,
    );
  if (!turn) return [];

  const silence = now - turn.progress_at;
  const excuse =
    turn.purpose === 'compaction'
      ? ' Compaction can take minutes.'
      : ' A local server may still be reading the prompt.';
  return [
    finding('stream_stalled', {
      severity: isExpected(turn) ? 'info' : 'careful',
      at: turn.progress_at + thresholds.stall_warning,
      summary: `A turn has made no progress for ${formatDuration(silence)}, ${STAGE_WORDS[turn.stage]}.${isExpected(turn) ? excuse : ''}`,
      evidence: { turn_id: turn.id, stage: turn.stage, silence_ms: silence, request_id: turn.request_id },
    }),
  ];
}

function stalledBefore({ count, cuts, lost_ms, all_expected, last, open }: State, view: View): Finding[] {
  if (!last) return [];
  const { severity, active } = standingOf(open, view);
  const where = last.stage ? `, ${count > 1 ? 'the last ' : ''}${STAGE_WORDS[last.stage]}` : '';
  return [
    finding('stream_stalled', {
      severity: all_expected ? 'info' : severity,
      active,
      at: last.at,
      summary: `${plural(count, 'turn')} made no progress for ${formatDuration(lost_ms)}${count > 1 ? ' in all' : ''}${where}.${cutNote(cuts, count)}`,
      evidence: { turns: count, cuts, lost_ms, turn_id: last.turn_id, stage: last.stage },
    }),
  ];
}

function cutNote(cuts: number, stalls: number): string {
  if (cuts === 0) return '';
  const all = stalls > 1 ? 'them' : 'it';
  return ` Blackbox cut ${cuts === stalls ? all : cuts} so that Codex would retry.`;
}

/** A compaction, or a local server reading the prompt, is silent for long as a matter of course. */
function isExpected(turn: Turn): boolean {
  if (turn.purpose === 'compaction') return true;
  // Local servers often announce a response before they read its prompt, so only output shows that they have.
  const hasBegun = turn.deltas > 0 && turn.status !== 'completed';
  return hostKindOf(turn.url) === 'local' && !hasBegun;
}
