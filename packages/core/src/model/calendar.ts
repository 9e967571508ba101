import { EXIT, UserError } from './errors.ts';

/** A wall time is what a zone's clocks show, written as the epoch milliseconds at which UTC's show the same. */
export interface Zone {
  /** `null` for the machine's own. */
  name: string | null;
  wallTimeOf(instant: number): number;
}

export type CalendarUnit = 'day' | 'week' | 'month';

export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;

/** It does without Intl, whose first use takes as long as starting Node. */
export const LOCAL_ZONE: Zone = {
  name: null,
  wallTimeOf: (instant) => instant - new Date(instant).getTimezoneOffset() * 60_000,
};

export function zoneNamed(name: string | undefined): Zone {
  if (name === undefined) return LOCAL_ZONE;
  if (name.toUpperCase() === 'UTC') return { name: 'UTC', wallTimeOf: (instant) => instant };

  const offsets = offsetFormat(name);
  function wallTimeOf(instant: number): number {
    const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(offsets.format(instant)) ?? [];
    return instant + (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * 60_000;
  }
  return { name, wallTimeOf };
}

/** Of a wall time that came twice, the first. One that the clocks skipped is read with the offset before. */
export function instantOf(wallTime: number, zone: Zone): number {
  const withOffsetAt = (near: number): number => wallTime - (zone.wallTimeOf(near) - near);
  const before = withOffsetAt(wallTime - DAY_MS);
  if (zone.wallTimeOf(before) === wallTime) return before;
  const after = withOffsetAt(wallTime + DAY_MS);
  return zone.wallTimeOf(after) === wallTime ? after : before;
}

/** The wall time at which its day, week or month began, or the one `later` after it. Weeks begin on Monday. */
export function startOf(unit: CalendarUnit, wallTime: number, later = 0): number {
  const date = new Date(wallTime);
  const [year, month, day] = [date.getUTCFullYear(), date.getUTCMonth(), date.getUTCDate()];
  if (unit === 'month') return Date.UTC(year, month + later);
  if (unit === 'day') return Date.UTC(year, month, day + later);
  return Date.UTC(year, month, day - ((date.getUTCDay() + 6) % 7) + 7 * later);
}

/** As `2027-01-31 14:05`, cut after the part given. */
export function formatWallTime(wallTime: number, last: 'month' | 'day' | 'minute'): string {
  return new Date(wallTime).toISOString().slice(0, { month: 7, day: 10, minute: 16 }[last]).replace('T', ' ');
}

function offsetFormat(timeZone: string): Intl.DateTimeFormat {
  try {
    return new Intl.DateTimeFormat('en-US', { timeZone, timeZoneName: 'longOffset' });
  } catch {
    throw new UserError(
      `There is no time zone "${timeZone}". Give a name such as Europe/Paris, America/New_York or UTC.`,
      EXIT.usage,
    );
  }
}
