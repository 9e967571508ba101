import type { QuotaReading } from '../model/quota.ts';
import type { Usage } from '../model/usage.ts';
import type { Database } from './database.ts';

/** Keeps a reading only where it differs from the one before it, or that one's window has reset since. */
export function saveQuota(database: Database, reading: QuotaReading, at: number): void {
  database.run(
    `INSERT OR REPLACE INTO quota SELECT @limit, @window_minutes, @at, @used_percent, @resets_at
     WHERE @used_percent IS NOT (
       SELECT iif(@at < coalesce(resets_at, at + window_minutes * 60000), used_percent, NULL)
       FROM quota WHERE limit_name = @limit AND window_minutes = @window_minutes AND at <= @at
       ORDER BY at DESC LIMIT 1)`,
    { ...reading, at },
  );
}

/** The turns of other sessions that drew on a quota between a session's first turn and its last. Ids rise with time. */
export function quotaSpentBeside(
  database: Database,
  sessionId: string,
): { at: number; usage: Usage | null }[] {
  return database.records(
    `SELECT json_object('at', (record ->> 'started_at') + (record ->> 'duration_ms'), 'usage', record -> 'usage') AS record
     FROM turns
     WHERE id > (SELECT min(id) FROM turns WHERE session_id = @sessionId)
       AND id < (SELECT max(id) FROM turns WHERE session_id = @sessionId)
       AND session_id != @sessionId AND NOT in_flight
       AND json_array_length(turns.record, '$.quota') > 0 AND turns.record ->> 'purpose' != 'prewarm'`,
    { sessionId },
  );
}

/** The last reading of each window. */
export function latestQuota(database: Database): (QuotaReading & { at: number })[] {
  return database.all(
    `SELECT limit_name AS "limit", window_minutes, used_percent, resets_at, max(at) AS at FROM quota
     GROUP BY limit_name, window_minutes`,
  );
}
