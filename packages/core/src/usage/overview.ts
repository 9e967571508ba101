import type { Count, OverviewView, Period, Step } from '../api/views.ts';
import { DAY_MS, HOUR_MS } from '../model/calendar.ts';
import { sumOf } from '../model/lists.ts';
import type { Database } from '../store/database.ts';
import { BUCKET_MS } from '../store/totals.ts';
import {
  biggestSessions,
  cellsOfSlice,
  countSessions,
  firstBucket,
  samplesOfSlice,
  talliesOfSlice,
  totalsOfSlice,
  verdictsOfSlice,
} from '../store/usage.ts';
import { avoidableSpend, EXAMINED_SESSIONS } from './avoidable.ts';
import { quotaWindows } from './quota.ts';
import { periodAround, type Range } from './range.ts';
import { isCalendarUnit, rowsBy, sumOfRows } from './report.ts';
import { Histogram } from './samples.ts';

type Sums = Omit<OverviewView, 'schema' | 'now' | 'timezone' | 'quota' | 'avoidable'>;

/** The longest range that each step serves. Past the last, it is months. */
const STEPS: [Step, days: number][] = [
  ['quarter_hour', 0.6],
  ['hour', 3.1],
  ['day', 190],
  ['week', 1100],
];

export async function overviewOf(database: Database, asked: Range, now: number): Promise<OverviewView> {
  const sums = database.read(() => sumsOf(database, fromFirstRecord(database, asked)));
  return {
    schema: 1,
    now,
    timezone: asked.zone.name,
    ...sums,
    quota: quotaWindows(database, now),
    avoidable: await avoidableSpend(database, sums.usage.session, now),
  };
}

/** A range with no start begins with the first record, and is at least a day long. */
function fromFirstRecord(database: Database, range: Range): Range {
  if (range.since > 0) return range;
  const first = firstBucket(database, unfiltered(range)) ?? range.until;
  return { ...range, since: Math.min(first, range.until - DAY_MS) };
}

function unfiltered(range: Range): Range {
  return { ...range, model: null, project: null };
}

function sumsOf(database: Database, range: Range): Sums {
  const { since, until } = range;
  const all = cellsOfSlice(database, unfiltered(range));
  const cells = all.filter(
    ({ model, project }) => model === (range.model ?? model) && project === (range.project ?? project),
  );
  const totals = sumOfRows(cells);
  const step = STEPS.find(([, days]) => until - since <= days * DAY_MS)?.[0] ?? 'month';

  return {
    since,
    until,
    choices: {
      models: rowsBy('model', all).map(({ key }) => key),
      projects: rowsBy('project', all).map(({ key }) => key),
    },
    totals,
    sessions: countSessions(database, range),
    usage: {
      model: rowsBy('model', cells),
      purpose: rowsBy('purpose', cells),
      project: rowsBy('project', cells),
      session: biggestSessions(database, range, EXAMINED_SESSIONS),
    },
    counts: {
      status: withCompleted(talliesOfSlice(database, 'status', range), totals.turns),
      cause: talliesOfSlice(database, 'cause', range),
      verdict: verdictsOfSlice(database, range),
      rule: talliesOfSlice(database, 'rule', range),
      fallback: talliesOfSlice(database, 'fallback', range),
      tool: talliesOfSlice(database, 'tool', range),
    },
    step,
    ...periodsOf(database, range, step),
  };
}

/** Completed turns are not tallied: they are the turns that are left. A blocked request is no turn. */
function withCompleted(others: Count[], turns: number): Count[] {
  const completed = turns - sumOf(others, ({ key, count }) => (key === 'blocked' ? 0 : count));
  return [{ key: 'completed', count: completed }, ...others]
    .filter(({ count }) => count > 0)
    .sort((one, other) => other.count - one.count);
}

function periodsOf(database: Database, range: Range, step: Step): Pick<OverviewView, 'periods' | 'spreads'> {
  const periods: Period[] = [];
  const whole = new Histogram();
  for (let since = range.since; since < range.until; ) {
    const { startsAt, endsAt } = stepAround(since, step, range);
    const slice = { ...range, since, until: Math.min(endsAt, range.until) };
    const histogram = new Histogram(samplesOfSlice(database, slice));
    const statuses = talliesOfSlice(database, 'status', slice);
    periods.push({
      starts_at: startsAt,
      totals: totalsOfSlice(database, slice),
      failed: sumOf(statuses, ({ key, count }) => (key === 'failed' || key === 'incomplete' ? count : 0)),
      spreads: histogram.spreads(),
    });
    whole.add(histogram);
    since = endsAt;
  }
  return { periods, spreads: whole.spreads() };
}

function stepAround(instant: number, step: Step, { zone }: Range): { startsAt: number; endsAt: number } {
  if (isCalendarUnit(step)) return periodAround(instant, step, zone);
  const length = step === 'hour' ? HOUR_MS : BUCKET_MS;
  const startsAt = instant - (zone.wallTimeOf(instant) % length);
  return { startsAt, endsAt: startsAt + length };
}
