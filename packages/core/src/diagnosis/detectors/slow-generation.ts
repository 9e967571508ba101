import { type Finding, finding } from '../../model/finding.ts';
import { formatDuration } from '../../model/format.ts';
import { hostKindOf } from '../../model/hosts.ts';
import type { Thresholds } from '../../model/thresholds.ts';
import { isWork, modelOf, type Turn } from '../../model/turn.ts';
import type { Detector } from '../detector.ts';

/** Speeds are in tokens a second. */
interface Slowness {
  turn_id: number;
  at: number;
  speed: number;
  /** The same model's best before, where it was ever faster than the floor. */
  best: number | null;
  generation_ms: number;
}

interface State {
  /** The best speed of each model, the latest last. */
  bests: [model: string | null, speed: number][];
  last: Slowness | null;
  is_slow: boolean;
  lost_ms: number;
}

// Less than this measures the network's bursts, not the model.
const SMALLEST_SAMPLE = { deltas: 20, ms: 1000 };
const MOST_MODELS = 4;

export const slowGeneration: Detector<State> = {
  initial: { bests: [], last: null, is_slow: false, lost_ms: 0 },

  step(state, fact, thresholds) {
    if (fact.type !== 'turn_ended' || !isMeasurable(fact.turn, thresholds)) return state;
    const { turn } = fact;
    const slowness = slownessOf(turn, fact.at, state, thresholds);
    if (slowness)
      return { ...state, last: slowness, is_slow: true, lost_ms: state.lost_ms + timeLost(slowness) };

    // Deltas alone set the mark: the token count includes reasoning done before the first of them.
    const best = Math.max(bestOf(turn, state), perSecond(turn.deltas, turn));
    const others = state.bests.filter(([model]) => model !== modelOf(turn));
    return { ...state, is_slow: false, bests: [...others.slice(1 - MOST_MODELS), [modelOf(turn), best]] };
  },

  findings(state, { inFlight, thresholds }) {
    const [current] = inFlight
      .filter(
        (turn) => turn.generation_ms >= thresholds.slow_generation_for && isMeasurable(turn, thresholds),
      )
      .flatMap((turn) => slownessOf(turn, turn.progress_at, state, thresholds) ?? []);
    if (current) return [findingOf(current, true, state.lost_ms + timeLost(current))];
    return state.last ? [findingOf(state.last, state.is_slow, state.lost_ms)] : [];
  },
};

function isMeasurable(turn: Turn, thresholds: Thresholds): boolean {
  const { deltas, generation_ms, first_event_ms } = turn;
  // A hosted model reasons unseen between its deltas, and only its usage tells how much.
  if (!isWork(turn) || (turn.usage === null && hostKindOf(turn.url) !== 'local')) return false;

  // One long pause among the deltas is a stall, or thought, and no pace.
  const silence = turn.longest_silence_ms ?? 0;
  const mayBeAmongDeltas = silence <= generation_ms && silence > (first_event_ms ?? 0);
  if (mayBeAmongDeltas && silence >= generation_ms / 2) return false;

  const isAmple = deltas >= SMALLEST_SAMPLE.deltas && generation_ms >= SMALLEST_SAMPLE.ms;
  return isAmple || generation_ms >= thresholds.slow_generation_for;
}

function slownessOf(turn: Turn, at: number, state: State, thresholds: Thresholds): Slowness | null {
  const { slow_tokens_per_second: floor, slow_generation_factor: factor, slow_generation_for } = thresholds;
  const speed = perSecond(Math.max(turn.deltas, turn.usage?.output_tokens ?? 0), turn);
  const best = bestOf(turn, state);

  const hasFallen = speed * factor <= best;
  const isCrawling = speed < floor && turn.generation_ms >= slow_generation_for;
  if (!hasFallen && !isCrawling) return null;
  const wasFaster = hasFallen || best >= floor;
  return { turn_id: turn.id, at, speed, best: wasFaster ? best : null, generation_ms: turn.generation_ms };
}

function findingOf(
  { turn_id, at, speed, best, generation_ms }: Slowness,
  active: boolean,
  lost_ms: number,
): Finding {
  const pace = `about ${rounded(speed)} tokens a second`;
  const evidence = { turn_id, tokens_per_second: rounded(speed), generation_ms };
  if (best === null) {
    const summary = `Output ran at ${pace} for ${formatDuration(generation_ms)}, and has not been faster (a heuristic, timed from the stream).`;
    return finding('slow_generation', { severity: 'info', active, at, summary, evidence });
  }
  return finding('slow_generation', {
    severity: 'careful',
    active,
    at,
    summary: `Output fell from ${rounded(best)} to ${pace} (a heuristic, timed from the stream). That cost about ${formatDuration(lost_ms)}.`,
    evidence: { ...evidence, best_tokens_per_second: rounded(best), lost_ms },
  });
}

function timeLost({ speed, best, generation_ms }: Slowness): number {
  return best === null ? 0 : Math.round(generation_ms * (1 - speed / best));
}

function bestOf(turn: Turn, { bests }: State): number {
  return bests.find(([model]) => model === modelOf(turn))?.[1] ?? 0;
}

function perSecond(tokens: number, { generation_ms }: Turn): number {
  return (tokens * 1000) / generation_ms;
}

function rounded(speed: number): number {
  return Number(speed.toPrecision(2));
}
