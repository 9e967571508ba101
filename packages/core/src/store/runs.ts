import type { Receipt, Run, Verdict } from '../model/run.ts';
import type { Turn } from '../model/turn.ts';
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

/** The ended turns of a run, in whichever sessions. An id is at least its turn's start in microseconds. */
export function turnsOfRun(database: Database, { run_id, started_at }: Receipt): Turn[] {
  return database.records(
    "SELECT record FROM turns WHERE id >= ? AND NOT in_flight AND record ->> 'run_id' = ? ORDER BY id",
    Date.parse(started_at) * 1000,
    run_id,
  );
}
