import { hasReset, type QuotaReading } from '../model/quota.ts';
import type { Usage } from '../model/usage.ts';
import type { Database } from './database.ts';

/** Keeps a reading only where it differs from the one before it, or that one's window has reset since. */
export function saveQuota(database: Database, reading: QuotaReading, at: number): void {
  const before = database.get<QuotaReading & { at: number }>(
    `SELECT used_percent, window_minutes, resets_at, at FROM quota
     WHERE limit_name = ? AND window_minutes = ? AND at <= ? ORDER BY at DESC LIMIT 1`,
    ...[reading.limit, reading.window_minutes, at],
  );
  if (before?.used_percent !== reading.used_percent || hasReset(before, before.at, at))
    saveNewQuota(database, reading, at);
}

/** For a reading that is known to be news. */
export function saveNewQuota(database: Database, reading: QuotaReading, at: number): void {
  const { limit, window_minutes, used_percent, resets_at } = reading;
  database.run(
    'INSERT OR REPLACE INTO quota VALUES (?, ?, ?, ?, ?)',
    limit,
    window_minutes,
    at,
    used_percent,
    resets_at,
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
