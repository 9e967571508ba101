import type { QuotaWindow } from '../api/views.ts';
import { hasReset } from '../model/quota.ts';
import type { Database } from '../store/database.ts';
import { latestQuota } from '../store/quota.ts';

export function quotaWindows(database: Database, now: number): QuotaWindow[] {
  return latestQuota(database).map((reading) =>
    hasReset(reading, reading.at, now) ? { ...reading, used_percent: 0, resets_at: null } : reading,
  );
}
