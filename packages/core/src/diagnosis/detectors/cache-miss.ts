import { finding } from '../../model/finding.ts';
import { formatDuration, formatPercent, formatShortCount } from '../../model/format.ts';
import type { Thresholds } from '../../model/thresholds.ts';
import { isWork, type PrefixChange, type Turn } from '../../model/turn.ts';
import type { Usage } from '../../model/usage.ts';
import type { Detector } from '../detector.ts';
import { endsSubagent, noteOn, withoutThread, withThread } from '../threads.ts';
import { addWaste, formatWaste, NO_WASTE, tokenEvidence, type Waste } from '../waste.ts';

/** A thread that has had a hit. */
interface Thread {
  thread_id: string;
  /** Of its last turn; 0 after a compaction, which leaves nothing to reuse. */
  input_tokens: number;
  ended_at: number;
  missed: 'after_pause' | 'unexpectedly' | null;
}

type Miss = {
  turn_id: number;
  thread_id: string;
  input_tokens: number;
  cached_input_tokens: number;
  prefix: PrefixChange | null;
  /** Set where it is long enough for a cache to expire. */
  pause_ms: number | null;
};

interface State {
  threads: Thread[];
  misses: number;
  unexpected: number;
  waste: Waste;
  last: { at: number; miss: Miss } | null;
}

const CHANGES: Record<string, string> = {
  model: 'the model changed',
  instructions: 'the instructions changed',
  tools: 'the list of tools changed',
  settings: 'the reasoning settings or the cache key changed',
  intact: 'the prefix was intact, so the provider missed',
};

export const cacheMiss: Detector<State> = {
  initial: { threads: [], misses: 0, unexpected: 0, waste: NO_WASTE, last: null },

  step(state, fact, thresholds) {
    if (fact.type !== 'turn_ended' || !isWork(fact.turn)) return state;
    const { turn, at } = fact;
    const { usage, thread_id } = turn;
    const before = noteOn(state.threads, thread_id);
    const thread: Thread = { thread_id, input_tokens: 0, ended_at: at, missed: null };

    if (turn.purpose === 'compaction')
      return before && turn.status === 'completed'
        ? { ...state, threads: withThread(state.threads, thread) }
        : state;
    if (!usage || (!before && usage.cached_input_tokens === 0)) return state;

    const reusable = Math.min(before?.input_tokens ?? 0, usage.input_tokens);
    const miss =
      before && isMiss(usage, reusable, thresholds) ? missOf(turn, usage, before, thresholds) : null;
    thread.input_tokens = usage.input_tokens;
    if (miss) thread.missed = miss.pause_ms === null ? 'unexpectedly' : 'after_pause';
    const threads = endsSubagent(turn)
      ? withoutThread(state.threads, thread_id)
      : withThread(state.threads, thread);
    if (!miss) return { ...state, threads };

    return {
      threads,
      misses: state.misses + 1,
      unexpected: state.unexpected + Number(miss.pause_ms === null),
      waste: addWaste(state.waste, extraWaste(turn, usage, reusable)),
      last: { at, miss },
    };
  },

  findings({ threads, misses, unexpected, waste, last }) {
    if (!last) return [];
    const { miss } = last;
    const active = threads.some(({ missed }) => missed !== null);
    const isUnexpected = active ? threads.some(({ missed }) => missed === 'unexpectedly') : unexpected > 0;
    const share = formatPercent(miss.cached_input_tokens / miss.input_tokens);
    const seen = `A prompt of ${formatShortCount(miss.input_tokens)} tokens was ${share} cached${reasonFor(miss)}.`;

    return [
      finding('cache_miss', {
        severity: isUnexpected ? 'careful' : 'info',
        active,
        at: last.at,
        summary: `${seen} ${misses === 1 ? 'The miss' : `${misses} misses`} cost ${formatWaste(waste)} at the uncached price.`,
        next_action: adviceFor(miss),
        evidence: { ...miss, misses, ...tokenEvidence(waste) },
      }),
    ];
  },
};

function isMiss(usage: Usage, reusable: number, thresholds: Thresholds): boolean {
  const isLarge = usage.input_tokens > thresholds.cache_miss_tokens;
  return isLarge && usage.cached_input_tokens < reusable * thresholds.cache_miss_share;
}

function missOf(turn: Turn, usage: Usage, before: Thread, thresholds: Thresholds): Miss {
  const pause = turn.started_at - before.ended_at;
  return {
    turn_id: turn.id,
    thread_id: turn.thread_id,
    input_tokens: usage.input_tokens,
    cached_input_tokens: usage.cached_input_tokens,
    // A retry is compared with the attempt that failed, which says nothing of what was cached.
    prefix: turn.retry_of === null ? turn.prefix : null,
    pause_ms: pause >= thresholds.cache_pause ? pause : null,
  };
}

/** Only what the last turn had sent already could have been cached. */
function extraWaste({ cost_usd, cached_cost_usd }: Turn, usage: Usage, reusable: number): Waste {
  const tokens = reusable - usage.cached_input_tokens;
  if (cost_usd === null || cached_cost_usd === null) return { ...NO_WASTE, tokens };
  return {
    ...NO_WASTE,
    tokens,
    cost_usd: ((cost_usd - cached_cost_usd) * tokens) / usage.uncached_input_tokens,
  };
}

function reasonFor({ prefix, pause_ms }: Miss): string {
  if (pause_ms !== null) return `: the cache probably expired in a pause of ${formatDuration(pause_ms)}`;
  if (prefix === null) return '';
  return `: ${CHANGES[prefix] ?? `the history changed at ${prefix}`}`;
}

function adviceFor({ prefix, pause_ms }: Miss): string | undefined {
  if (pause_ms !== null) return 'Compact before a long break, so that less is sent again after it.';
  if (prefix === 'intact')
    return 'Nothing on your side changed. If it repeats, compact, so that each miss costs less.';
  return undefined;
}
