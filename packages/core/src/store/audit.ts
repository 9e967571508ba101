import type { AuditEntry } from '../guard/audit/entry.ts';
import type { Database } from './database.ts';

export interface AuditRow {
  number: number;
  session_id: string;
  record: string;
  hash: string;
}

export function appendAuditRow(database: Database, row: AuditRow): void {
  database.run('INSERT INTO audit VALUES (@number, @session_id, @record, @hash)', row);
}

export function lastAuditRow(database: Database): AuditRow | undefined {
  return database.get('SELECT * FROM audit ORDER BY number DESC LIMIT 1');
}

export function auditRowsAfter(database: Database, number: number, limit: number): AuditRow[] {
  return database.all('SELECT * FROM audit WHERE number > ? ORDER BY number LIMIT ?', number, limit);
}

interface AuditFilter {
  sessionId?: string;
  outcome?: string;
  since?: number;
  limit?: number;
}

/** The latest that fit, oldest first. A row that is no longer JSON is left to `audit verify`. */
export function auditEntries(database: Database, filter: AuditFilter): (AuditEntry & { hash: string })[] {
  const { sessionId = null, outcome = null, since = 0, limit = -1 } = filter;
  const rows = database.all<AuditRow>(
    `SELECT * FROM audit WHERE ${sessionId === null ? '' : 'session_id = @sessionId AND'} json_valid(record)
       AND record ->> 'at' >= @since AND (@outcome IS NULL OR record ->> 'outcome' = @outcome)
     ORDER BY number DESC LIMIT @limit`,
    { sessionId, outcome, since, limit },
  );
  return rows.reverse().map(({ record, hash }) => ({ ...JSON.parse(record), hash }));
}

/** How many rows stand before the first that was written at or after a time, or whose session is still live. */
export function countAuditRowsBefore(database: Database, before: number): number {
  const row = database.get<{ count: number }>(
    `SELECT count(*) AS count FROM audit WHERE number < coalesce(
       (SELECT number FROM audit WHERE json_valid(record) AND (record ->> 'at' >= ?
         OR session_id IN (SELECT id FROM sessions WHERE NOT exited)) ORDER BY number LIMIT 1), 9e18)`,
    before,
  );
  return row?.count ?? 0;
}

/** `mark` takes the place of all rows up to this one. */
export function replaceAuditRows(database: Database, through: number, mark: string): void {
  database.run('DELETE FROM audit WHERE number <= ?', through);
  database.run("INSERT OR REPLACE INTO settings VALUES ('audit_pruned', ?)", mark);
}

export function auditPruneMark(database: Database): string | null {
  return (
    database.get<{ record: string }>("SELECT record FROM settings WHERE name = 'audit_pruned'")?.record ??
    null
  );
}
