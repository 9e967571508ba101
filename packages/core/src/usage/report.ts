import type { AvoidableSpend, QuotaWindow, UsageRow } from '../api/views.ts';
import { type CalendarUnit, formatWallTime } from '../model/calendar.ts';
import { groupBy } from '../model/lists.ts';
import { addTotals, NO_TOTALS, type Totals } from '../model/usage.ts';
import type { Database } from '../store/database.ts';
import {
  biggestSessions,
  type Cell,
  cellsOfSlice,
  countSessions,
  firstBucket,
  sessionsOfSlice,
  totalsOfSlice,
} from '../store/usage.ts';
import { avoidableSpend, EXAMINED_SESSIONS } from './avoidable.ts';
import { quotaWindows } from './quota.ts';
import { periodAround, type Range } from './range.ts';

type Dimension = keyof Omit<Cell, 'totals'>;
export type Grouping = CalendarUnit | Dimension | 'session';

/** `usage --json`. */
export interface UsageReport {
  schema: 1;
  by: Grouping;
  /** The range that was counted, in epoch milliseconds. `until` is outside it. */
  since: number;
  until: number;
  /** `null` for the machine's own. */
  timezone: string | null;
  totals: Totals;
  sessions: number;
  /** Periods in order, without the empty ones; anything else with the most tokens first. */
  rows: UsageRow[];
  quota: QuotaWindow[];
  avoidable: AvoidableSpend;
}

export async function usageReport(
  database: Database,
  by: Grouping,
  range: Range,
  now: number,
): Promise<UsageReport> {
  const { rows, sessions, biggest } = database.read(() => {
    const rows = usageRows(database, by, range);
    const biggest = by === 'session' ? rows : biggestSessions(database, range, EXAMINED_SESSIONS);
    return { rows, biggest, sessions: countSessions(database, range) };
  });
  return {
    schema: 1,
    by,
    since: range.since,
    until: range.until,
    timezone: range.zone.name,
    totals: sumOfRows(rows),
    sessions,
    rows,
    quota: quotaWindows(database, now),
    avoidable: await avoidableSpend(database, biggest, now),
  };
}

export function usageRows(database: Database, by: Grouping, range: Range): UsageRow[] {
  if (by === 'session') return sessionsOfSlice(database, range);
  if (isCalendarUnit(by)) return periodRows(database, by, range);
  return rowsBy(by, cellsOfSlice(database, range));
}

export function isCalendarUnit(by: string): by is CalendarUnit {
  return by === 'day' || by === 'week' || by === 'month';
}

export function rowsBy(dimension: Dimension, cells: Cell[]): UsageRow[] {
  return [...groupBy(cells, (cell) => cell[dimension])]
    .map(([key, ofKey]) => ({ key, totals: sumOfRows(ofKey) }))
    .sort((one, other) => other.totals.total_tokens - one.totals.total_tokens);
}

export function sumOfRows(rows: { totals: Totals }[]): Totals {
  return rows.reduce((sum, { totals }) => addTotals(sum, totals), NO_TOTALS);
}

/** A query a period: each reads its buckets in the table's own order, so nothing is sorted. */
function periodRows(database: Database, unit: CalendarUnit, range: Range): UsageRow[] {
  const rows: UsageRow[] = [];
  let since = firstBucket(database, range);
  while (since !== null) {
    const { wallTime, endsAt } = periodAround(since, unit, range.zone);
    rows.push({
      key: formatWallTime(wallTime, unit === 'month' ? 'month' : 'day'),
      totals: totalsOfSlice(database, { ...range, since, until: Math.min(endsAt, range.until) }),
    });
    since = firstBucket(database, { ...range, since: endsAt });
  }
  return rows;
}
