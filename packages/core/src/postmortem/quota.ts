import { groupBy, sumOf } from '../model/lists.ts';
import type { QuotaReading } from '../model/quota.ts';
import { endOf, type Turn } from '../model/turn.ts';
import type { Usage } from '../model/usage.ts';
import type { QuotaMove } from './postmortem.ts';

export interface Spend {
  /** When the turn ended. */
  at: number;
  usage: Usage | null;
}

interface Reading extends QuotaReading {
  at: number;
}

/** A rise in the reading, and the weight of the turns that ended since the rise before it. */
interface Rise {
  points: number;
  weight: number;
}

// How a plan weighs tokens is not published. These are the proportions of the API's prices.
const CACHED_WEIGHT = 0.1;
const OUTPUT_WEIGHT = 8;
const FEWEST_RISES = 3;
/** A rise is doubted past this many times the usual rate, plus the one point that rounding can add. */
const TOLERANCE = 2;
/** Parallel turns report slightly out of order, so a smaller fall is no reset. */
const RESET_FALL = 5;

export function quotaMoves(turns: Turn[], elsewhere: Spend[]): QuotaMove[] {
  const readings = turns.flatMap((turn) =>
    turn.quota.map((reading) => ({ at: turn.started_at + (turn.first_event_ms ?? 0), ...reading })),
  );
  if (readings.length === 0) return [];

  const own = turns.filter(({ purpose }) => purpose !== 'prewarm');
  const spends = [...own.map((turn) => ({ at: endOf(turn), usage: turn.usage })), ...elsewhere].sort(byTime);
  const windows = groupBy(readings.sort(byTime), ({ limit, window_minutes }) => `${limit} ${window_minutes}`);
  return [...windows.values()].map((ofWindow) => moveOf(ofWindow, spends));
}

function moveOf([first, ...later]: [Reading, ...Reading[]], spends: Spend[]): QuotaMove {
  const rises: Rise[] = [];
  let mark = first;
  let resets = 0;
  let next = 0;
  const weightUntil = (time: number): number => {
    let weight = 0;
    for (let spend = spends[next]; spend && spend.at <= time; spend = spends[++next])
      weight += weightOf(spend);
    return weight;
  };

  weightUntil(first.at);
  for (const reading of later) {
    const hasReset = isReset(mark, reading);
    const points = reading.used_percent - (hasReset ? 0 : mark.used_percent);
    if (!hasReset && points <= 0) continue;
    const weight = weightUntil(reading.at);
    if (points > 0) rises.push({ points, weight });
    resets += Number(hasReset);
    mark = reading;
  }

  const unexplained = unexplainedPoints(rises);
  return {
    limit: first.limit,
    window_minutes: first.window_minutes,
    first_percent: first.used_percent,
    last_percent: mark.used_percent,
    moved_percent: toTenths(sumOf(rises, ({ points }) => points)),
    resets,
    estimated_unexplained_percent: unexplained === null ? null : toTenths(unexplained),
  };
}

function isReset(before: Reading, after: Reading): boolean {
  const wasDue = before.resets_at !== null && after.at >= before.resets_at;
  if (wasDue && after.resets_at !== before.resets_at) return true;
  return before.used_percent - after.used_percent >= RESET_FALL;
}

/** Holds each rise against the session's median rate. Steady use elsewhere passes for that rate, and is missed. */
function unexplainedPoints(rises: Rise[]): number | null {
  const rates = rises.flatMap(({ points, weight }) => (weight > 0 ? points / weight : []));
  if (rates.length > 0 && rates.length < FEWEST_RISES) return null;

  const rate = rates.sort((left, right) => left - right)[Math.floor((rates.length - 1) / 2)] ?? 0;
  return sumOf(rises, ({ points, weight }) =>
    points > TOLERANCE * rate * weight + 1 ? points - rate * weight : 0,
  );
}

function weightOf({ usage }: Spend): number {
  if (!usage) return 0;
  return (
    usage.uncached_input_tokens +
    usage.cached_input_tokens * CACHED_WEIGHT +
    usage.output_tokens * OUTPUT_WEIGHT
  );
}

function byTime(left: { at: number }, right: { at: number }): number {
  return left.at - right.at;
}

function toTenths(points: number): number {
  return Math.round(points * 10) / 10;
}
