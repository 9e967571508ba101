export interface QuotaReading {
  /** The family of limits: `codex` for the plan's own. */
  limit: string;
  window_minutes: number;
  used_percent: number;
  /** Epoch milliseconds. */
  resets_at: number | null;
}

/** Windows go by their duration, since "primary" can be the weekly one. */
export function windowName(minutes: number): string {
  if (minutes % 1440 === 0) return `${minutes / 1440}d`;
  return minutes % 60 === 0 ? `${minutes / 60}h` : `${minutes}m`;
}

/** A reading that names no reset holds for one window at most. */
export function hasReset({ resets_at, window_minutes }: QuotaReading, readAt: number, now: number): boolean {
  return now >= (resets_at ?? readAt + window_minutes * 60_000);
}
