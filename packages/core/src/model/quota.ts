import { HOUR_MS } from './calendar.ts';

export interface QuotaReading {
  /** The family of limits: `codex` for the plan's own. */
  limit: string;
  window_minutes: number;
  used_percent: number;
  /** Epoch milliseconds. */
  resets_at: number | null;
}

/** Early in a window, any use at all is on course to exhaust it. */
const LEAST_PERCENT_FOR_A_FORECAST = 25;

/** Windows go by their duration, since "primary" can be the weekly one. */
export function windowName(minutes: number): string {
  if (minutes % 1440 === 0) return `${minutes / 1440}d`;
  return minutes % 60 === 0 ? `${minutes / 60}h` : `${minutes}m`;
}

/** A reading that names no reset holds for one window at most. */
export function hasReset({ resets_at, window_minutes }: QuotaReading, readAt: number, now: number): boolean {
  return now >= (resets_at ?? readAt + window_minutes * 60_000);
}

/** Percent an hour: the window's average so far, which a burst sways less than a session's own pace. */
export function burnRate(
  { used_percent, window_minutes, resets_at }: QuotaReading,
  at: number,
): number | null {
  const elapsed = resets_at === null ? 0 : window_minutes * 60_000 - (resets_at - at);
  return elapsed > 0 ? (used_percent * HOUR_MS) / elapsed : null;
}

/** Milliseconds, at its burn rate. `null` if it lasts until its reset. */
export function timeToRunOut(reading: QuotaReading, at: number): number | null {
  const { used_percent: used, resets_at } = reading;
  const rate = burnRate(reading, at);
  if (rate === null || resets_at === null || used < LEAST_PERCENT_FOR_A_FORECAST) return null;
  const lasts = Math.round(((100 - used) * HOUR_MS) / rate);
  return lasts < resets_at - at ? lasts : null;
}
