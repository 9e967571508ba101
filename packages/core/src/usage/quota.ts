import type { QuotaWindow } from '../api/views.ts';
import { burnRate, hasReset, timeToRunOut } from '../model/quota.ts';
import type { Database } from '../store/database.ts';
import { latestQuota } from '../store/quota.ts';

export function quotaWindows(database: Database, now: number): QuotaWindow[] {
  return latestQuota(database).map((last) => {
    const reading = hasReset(last, last.at, now) ? { ...last, used_percent: 0, resets_at: null } : last;
    const lasts = timeToRunOut(reading, now);
    return {
      ...reading,
      burn_percent_per_hour: burnRate(reading, now),
      runs_out_at: lasts === null ? null : now + Math.max(0, lasts),
    };
  });
}
