import type { Receipt, Run, Verdict } from '../model/run.ts';
import type { Database } from './database.ts';

export function saveRun(database: Database, run: Run): void {
  database.run(
    `INSERT INTO runs VALUES (?, ?, ?, ?, ?)
     ON CONFLICT DO UPDATE SET session_id = excluded.session_id, verdict = excluded.verdict, record = excluded.record`,
    ...[run.id, run.work.session_id, run.started_at, run.receipt?.verdict ?? null, JSON.stringify(run)],
  );
}

export function loadRun(database: Database, id: string): Run | null {
  return database.records<Run>('SELECT record FROM runs WHERE id = ?', id)[0] ?? null;
}

/** The receipts of ended runs, the latest first. `limit` is -1 for all. */
export function listReceipts(
  database: Database,
  filter: { since: number; verdict: Verdict | null; label: string | null; limit: number },
): Receipt[] {
  return database.records(
    `SELECT record ->> 'receipt' AS record FROM runs
     WHERE started_at >= @since AND verdict = coalesce(@verdict, verdict) AND (@label IS NULL OR runs.record ->> 'label' = @label)
     ORDER BY started_at DESC LIMIT @limit`,
    filter,
  );
}

/** Those with no verdict yet. */
export function liveRuns(database: Database): Run[] {
  return database.records('SELECT record FROM runs WHERE verdict IS NULL');
}
