import type { Database } from './database.ts';
import { BUCKET_MS } from './totals.ts';

// Codex writes a response to its file a moment after the recorder sees it end.
const FILE_LAG_MS = 10_000;
const PAGES_FREED_AT_ONCE = 2000;
const HAS_KEPT_SESSION =
  'EXISTS (SELECT 1 FROM sessions WHERE id = runs.session_id AND (NOT exited OR last_at >= @before))';

/** The time that a session's pruned turns took up. */
export function prunedSpan(
  database: Database,
  sessionId: string,
): { from: number; until: number } | undefined {
  return database.get(
    'SELECT pruned_from AS "from", pruned_until AS until FROM sessions WHERE id = ? AND pruned_until IS NOT NULL',
    sessionId,
  );
}

/** Whether a session's totals hold a turn from about that time. They tell it to the quarter of an hour. */
export function hasTotalsNear(database: Database, sessionId: string, from: number, until: number): boolean {
  const sql = 'SELECT 1 FROM buckets WHERE session_id = ? AND starts_at BETWEEN ? AND ?';
  return database.get(sql, sessionId, from - 2 * BUCKET_MS, until + BUCKET_MS) !== undefined;
}

/** The exited sessions that were last active before a time and still have records, oldest first. */
export function sessionsToPrune(database: Database, before: number): { id: string; turns: number }[] {
  return database.all(
    `SELECT id, turns - pruned_turns AS turns FROM sessions
     WHERE exited AND last_at < ? AND (visible OR pruned_until IS NULL OR last_at > pruned_until) ORDER BY last_at`,
    before,
  );
}

/** Leaves a session's totals and nothing else. One that has been active since it was chosen is left whole. */
export function pruneSession(database: Database, id: string, before: number): void {
  const { changes } = database.run(
    `UPDATE sessions SET visible = 0, diagnosis = NULL, imported = 0, undiagnosed = 0, pruned_turns = turns,
       pruned_from = started_at, pruned_until = min(last_at + @lag, max(last_at, @now))
     WHERE id = @id AND exited AND last_at < @before`,
    { id, before, lag: FILE_LAG_MS, now: Date.now() },
  );
  if (changes === 0) return;
  for (const table of ['turns', 'facts', 'events', 'intakes'])
    database.run(`DELETE FROM ${table} WHERE session_id = ?`, id);
}

/** The ended runs that started before a time, but for those whose session is kept. */
export function runsToPrune(database: Database, before: number): string[] {
  const rows = database.all<{ id: string }>(
    `SELECT id FROM runs WHERE verdict IS NOT NULL AND started_at < @before AND NOT ${HAS_KEPT_SESSION}`,
    { before },
  );
  return rows.map(({ id }) => id);
}

/** As it is when its session has been resumed since the run was chosen. */
export function isRunKept(database: Database, id: string, before: number): boolean {
  return (
    database.get(`SELECT 1 FROM runs WHERE id = @id AND ${HAS_KEPT_SESSION}`, { id, before }) !== undefined
  );
}

export function pruneRun(database: Database, id: string, before: number): void {
  if (isRunKept(database, id, before)) return;
  database.run("DELETE FROM events WHERE session_id IS NULL AND record ->> 'run_id' = ?", id);
  database.run('DELETE FROM runs WHERE id = ?', id);
}

/** Hands some free pages back to the disk. Answers whether more are left. */
export function shrink(database: Database): boolean {
  const freePages = (): number =>
    database.get<{ freelist_count: number }>('PRAGMA freelist_count')?.freelist_count ?? 0;
  const before = freePages();
  database.execute(`PRAGMA incremental_vacuum(${PAGES_FREED_AT_ONCE})`);
  return freePages() > 0 && freePages() < before;
}
