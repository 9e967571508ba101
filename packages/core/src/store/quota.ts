import type { QuotaReading } from '../model/quota.ts';
import type { Database } from './database.ts';

/** Keeps a reading only where it differs from the one before it. */
export function saveQuota(database: Database, reading: QuotaReading, at: number): void {
  database.run(
    `INSERT OR REPLACE INTO quota SELECT @limit, @window_minutes, @at, @used_percent, @resets_at
     WHERE @used_percent IS NOT (
       SELECT used_percent FROM quota WHERE limit_name = @limit AND window_minutes = @window_minutes AND at <= @at
       ORDER BY at DESC LIMIT 1)`,
    { ...reading, at },
  );
}
