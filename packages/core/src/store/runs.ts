import type { Run } from '../model/run.ts';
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

/** Those with no verdict yet. */
export function liveRuns(database: Database): Run[] {
  return database.records('SELECT record FROM runs WHERE verdict IS NULL');
}
