import { type CalendarUnit, DAY_MS, formatWallTime, instantOf, startOf, type Zone } from './calendar.ts';
import { readDuration } from './quantities.ts';

export const WHEN_RULE = 'It must be a date such as 2027-01-31, or a duration such as 7d.';

const DATE = /^([12]\d{3})[-/](\d\d?)(?:[-/](\d\d?))?$|^([12]\d{3})(\d\d)(\d\d)$/;
const TIME = /^(\d{4}-\d\d-\d\d)[t ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(z|[+-]\d\d:?\d\d)?$/;
const DAYS_AGO = new Map([
  ['today', 0],
  ['yesterday', 1],
]);

/**
 * Epoch milliseconds, from a month, a date, a time or a duration before now; `null` for anything else.
 * A month or a date stands for its start or its end, as `edge` says.
 */
export function readWhen(typed: string, edge: 'start' | 'end', zone: Zone, now: number): number | null {
  const text = typed.trim().toLowerCase();
  const edgeOf = (unit: CalendarUnit, wallTime: number | null): number | null =>
    wallTime === null ? null : instantOf(startOf(unit, wallTime, edge === 'end' ? 1 : 0), zone);

  const daysAgo = DAYS_AGO.get(text);
  if (daysAgo !== undefined) return edgeOf('day', zone.wallTimeOf(now) - daysAgo * DAY_MS);

  const [year, month, day] = DATE.exec(text)?.slice(1).filter(Boolean) ?? [];
  if (month) {
    const date = `${year}-${month.padStart(2, '0')}-${(day ?? '1').padStart(2, '0')}`;
    return edgeOf(day ? 'day' : 'month', midnightOf(date));
  }

  const [, date, time, offset] = TIME.exec(text) ?? [];
  if (date) {
    const read = Date.parse(`${date}T${time}${offset?.toUpperCase() ?? 'Z'}`);
    if (midnightOf(date) === null || Number.isNaN(read)) return null;
    return offset ? read : instantOf(read, zone);
  }

  const ago = /[a-z]$/.test(text) ? readDuration(text.replace(/ ago$/, '')) : null;
  return ago === null ? null : Math.max(0, Math.round(now - ago));
}

/** `Date.parse` would take 31 February for a day in March. */
function midnightOf(date: string): number | null {
  const wallTime = Date.parse(date);
  return !Number.isNaN(wallTime) && formatWallTime(wallTime, 'day') === date ? wallTime : null;
}
