import { type CalendarUnit, instantOf, startOf, type Zone, zoneNamed } from '../model/calendar.ts';
import { EXIT, UserError } from '../model/errors.ts';
import { readWhen, WHEN_RULE } from '../model/when.ts';
import { BUCKET_MS } from '../store/totals.ts';
import type { Slice } from '../store/usage.ts';

/** As typed: flags of `usage`, or parameters of `/api/overview`. */
export type UsageQuery = Partial<Record<'since' | 'until' | 'timezone' | 'model' | 'project', string>>;

export interface Range extends Slice {
  zone: Zone;
}

/** Widened to whole buckets, and never past the present one. `prefix` is what stands before a name in an error. */
export function rangeOf(query: UsageQuery, now: number, prefix = ''): Range {
  const zone = zoneNamed(query.timezone);
  function read(name: 'since' | 'until', otherwise: number): number {
    const text = query[name];
    const time =
      text === undefined ? otherwise : readWhen(text, name === 'since' ? 'start' : 'end', zone, now);
    if (time === null) throw new UserError(`${prefix}${name} is "${text}". ${WHEN_RULE}`, EXIT.usage);
    return time;
  }

  const [since, until] = [read('since', 0), Math.min(read('until', now + 1), now + 1)];
  if (query.since !== undefined && since >= until) {
    const end = until > now ? 'now' : `${prefix}until, "${query.until}"`;
    throw new UserError(
      `${prefix}since is "${query.since}", which is not before ${end}. Give an earlier one.`,
      EXIT.usage,
    );
  }
  return {
    since: Math.floor(since / BUCKET_MS) * BUCKET_MS,
    until: Math.ceil(until / BUCKET_MS) * BUCKET_MS,
    model: query.model || null,
    project: query.project || null,
    zone,
  };
}

/** The day, week or month that holds `instant`, by the zone's clocks. */
export function periodAround(
  instant: number,
  unit: CalendarUnit,
  zone: Zone,
): { wallTime: number; startsAt: number; endsAt: number } {
  const wallTime = startOf(unit, zone.wallTimeOf(instant));
  // Clocks that went back across midnight can put an instant after the end of its own day.
  const endsAt = Math.max(instant + 1, instantOf(startOf(unit, wallTime, 1), zone));
  return { wallTime, startsAt: instantOf(wallTime, zone), endsAt };
}
