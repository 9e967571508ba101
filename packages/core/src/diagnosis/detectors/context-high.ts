import { type Finding, finding, type Severity } from '../../model/finding.ts';
import { formatPercent, formatShortCount } from '../../model/format.ts';
import type { Thresholds } from '../../model/thresholds.ts';
import { isWork, type Turn } from '../../model/turn.ts';
import type { Detector, View } from '../detector.ts';
import { endsSubagent, noteOn, withoutThread, withThread } from '../threads.ts';

interface Fill {
  thread_id: string;
  turn_id: number;
  at: number;
  is_subagent: boolean;
  used_tokens: number;
  window_tokens: number;
  /** `done` lasts until the thread's next turn shows whether it helped. */
  compaction: 'done' | 'failed' | 'useless' | null;
}

interface State {
  /** The threads that are at the info level or above. */
  threads: Fill[];
  peak: Fill | null;
}

const STOPPED_BY = { failed: ', and compaction failed', useless: ' even after compaction' };

export const contextHigh: Detector<State> = {
  initial: { threads: [], peak: null },

  step(state, fact, thresholds) {
    if (fact.type !== 'turn_ended' || !isWork(fact.turn)) return state;
    return fact.turn.purpose === 'compaction'
      ? afterCompaction(state, fact.turn, fact.at)
      : afterTurn(state, fact.turn, fact.at, thresholds);
  },

  findings({ threads, peak }, view) {
    const full = threads.filter(({ compaction }) => compaction !== 'done');
    const [worst] = full.sort(
      (left, right) =>
        Number(isStuck(right, view)) - Number(isStuck(left, view)) || ratioOf(right) - ratioOf(left),
    );
    if (worst) return [fullNow(worst, view)];
    if (!peak) return [];

    return [
      finding('context_high', {
        severity: 'info',
        active: false,
        at: peak.at,
        summary: `${subjectOf(peak)} peaked at ${formatPercent(ratioOf(peak))} ${sizeOf(peak)}.`,
        next_action: 'Nothing: it has cleared since.',
        evidence: evidenceOf(peak),
      }),
    ];
  },
};

function afterCompaction(state: State, turn: Turn, at: number): State {
  const fill = noteOn(state.threads, turn.thread_id);
  const hasFailed = turn.status === 'failed' || turn.status === 'incomplete';
  if (!fill || !(hasFailed || turn.status === 'completed')) return state;
  // A compaction that did not help once is not believed until the next turn shows that it has.
  if (!hasFailed && fill.compaction === 'useless') return state;
  return {
    ...state,
    threads: withThread(state.threads, { ...fill, at, compaction: hasFailed ? 'failed' : 'done' }),
  };
}

function afterTurn(state: State, turn: Turn, at: number, thresholds: Thresholds): State {
  if (!turn.usage) return state;
  const fill: Fill = {
    thread_id: turn.thread_id,
    turn_id: turn.id,
    at,
    is_subagent: turn.depth > 0,
    used_tokens: turn.usage.total_tokens,
    window_tokens: turn.context_window ?? 0,
    compaction: null,
  };
  const others = withoutThread(state.threads, turn.thread_id);
  if (ratioOf(fill) < Math.min(thresholds.context_info, thresholds.context_careful) || !turn.context_window)
    return others === state.threads ? state : { ...state, threads: others };

  const before = noteOn(state.threads, turn.thread_id);
  if (before?.compaction && ratioOf(fill) >= thresholds.context_careful)
    fill.compaction = before.compaction === 'done' ? 'useless' : before.compaction;
  return {
    threads: endsSubagent(turn) ? others : withThread(others, fill),
    peak: state.peak && ratioOf(state.peak) >= ratioOf(fill) ? state.peak : fill,
  };
}

function isStuck(fill: Fill, { now, inFlight, activity, thresholds }: View): boolean {
  if (fill.compaction !== 'failed') return fill.compaction === 'useless';
  if (ratioOf(fill) < thresholds.context_careful) return false;
  if (activity.run?.ended) return true;
  const isRetrying = inFlight.some(
    ({ thread_id, purpose }) => thread_id === fill.thread_id && purpose === 'compaction',
  );
  return !isRetrying && now - fill.at >= thresholds.retry_wait;
}

function fullNow(fill: Fill, view: View): Finding {
  const why = isStuck(fill, view) ? STOPPED_BY[fill.compaction === 'failed' ? 'failed' : 'useless'] : '';
  const usual: Severity = ratioOf(fill) >= view.thresholds.context_careful ? 'careful' : 'info';
  return finding('context_high', {
    severity: why ? 'stop' : usual,
    at: fill.at,
    summary: `${subjectOf(fill)} is ${formatPercent(ratioOf(fill))} full ${sizeOf(fill)}${why}.`,
    next_action: why ? 'Start a new session, with a summary of where this one stands.' : undefined,
    evidence: evidenceOf(fill),
  });
}

function ratioOf({ used_tokens, window_tokens }: Fill): number {
  return used_tokens / window_tokens;
}

function subjectOf({ is_subagent }: Fill): string {
  return is_subagent ? "A subagent's context" : 'The context';
}

function sizeOf({ used_tokens, window_tokens }: Fill): string {
  return `(${formatShortCount(used_tokens)} of ${formatShortCount(window_tokens)} tokens)`;
}

function evidenceOf({
  turn_id,
  thread_id,
  used_tokens,
  window_tokens,
  compaction,
}: Fill): Finding['evidence'] {
  return { turn_id, thread_id, used_tokens, window_tokens, compaction };
}
