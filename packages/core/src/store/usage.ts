import type { Count, Tallied, UsageRow } from '../api/views.ts';
import type { Totals } from '../model/usage.ts';
import type { Database } from './database.ts';
import { SUM_OF_TOTALS, totalsIn } from './totals.ts';

// Every query here reads the rolled-up tables, never the turns: it is quick at any size, and pruning changes no sum.

/** Buckets that start from `since` and before `until`. A `null` filter lets all through. */
export interface Slice {
  since: number;
  until: number;
  model: string | null;
  project: string | null;
}

/** The totals of one model in one project, for one purpose. */
export interface Cell {
  model: string;
  project: string;
  purpose: string;
  totals: Totals;
}

export const NO_PROJECT = 'unknown';

const PROJECT = `coalesce(project, '${NO_PROJECT}')`;
const IN_SLICE = `starts_at >= @since AND starts_at < @until
  AND (@model IS NULL OR model = @model) AND (@project IS NULL OR ${PROJECT} = @project)`;

/** When the slice's first bucket starts. */
export function firstBucket(database: Database, slice: Slice): number | null {
  const sql = `SELECT starts_at FROM buckets WHERE ${IN_SLICE} ORDER BY starts_at LIMIT 1`;
  return database.get<{ starts_at: number }>(sql, slice)?.starts_at ?? null;
}

export function totalsOfSlice(database: Database, slice: Slice): Totals {
  return totalsIn(database.get(`SELECT ${SUM_OF_TOTALS} FROM buckets WHERE ${IN_SLICE}`, slice));
}

export function samplesOfSlice(database: Database, slice: Slice): string {
  const sql = `SELECT group_concat(samples, '') AS samples FROM buckets WHERE ${IN_SLICE}`;
  return database.get<{ samples: string | null }>(sql, slice)?.samples ?? '';
}

export function cellsOfSlice(database: Database, slice: Slice): Cell[] {
  const rows = database.all<Omit<Cell, 'totals'> & Totals>(
    `SELECT model, ${PROJECT} AS project, purpose, ${SUM_OF_TOTALS} FROM buckets WHERE ${IN_SLICE} GROUP BY 1, 2, 3`,
    slice,
  );
  return rows.map((row) => ({
    model: row.model,
    project: row.project,
    purpose: row.purpose,
    totals: totalsIn(row),
  }));
}

/** The most tokens first. */
export function sessionsOfSlice(database: Database, slice: Slice): UsageRow[] {
  return sessionRows(database, slice, IN_SLICE);
}

export function biggestSessions(database: Database, slice: Slice, limit: number): UsageRow[] {
  // Ranked on one column first, since summing all of them for every session takes several times as long.
  const isBiggest = `session_id IN (
    SELECT session_id FROM buckets WHERE ${IN_SLICE}
    GROUP BY +session_id ORDER BY sum(total_tokens) DESC, session_id LIMIT ${limit})`;
  return sessionRows(database, slice, `${isBiggest} AND ${IN_SLICE}`);
}

function sessionRows(database: Database, slice: Slice, condition: string): UsageRow[] {
  const rows = database.all<{ key: string; project: string | null } & Totals>(
    `SELECT session_id AS key, max(project) AS project, ${SUM_OF_TOTALS} FROM buckets INDEXED BY buckets_by_session
     WHERE ${condition} GROUP BY session_id ORDER BY total_tokens DESC, key`,
    slice,
  );
  return rows.map((row) => ({ key: row.key, project: row.project, totals: totalsIn(row) }));
}

/** One that made only title requests is in no list, so it is not counted. */
export function countSessions(database: Database, slice: Slice): number {
  const sql = `SELECT count(DISTINCT session_id) AS count FROM buckets WHERE ${IN_SLICE} AND purpose != 'background'`;
  return database.get<{ count: number }>(sql, slice)?.count ?? 0;
}

/** The most frequent first. */
export function talliesOfSlice(database: Database, kind: Tallied, slice: Slice): Count[] {
  return database.all(
    `SELECT key, sum(count) AS count FROM tallies WHERE kind = @kind AND ${IN_SLICE}
     GROUP BY key ORDER BY count DESC, key`,
    { ...slice, kind },
  );
}

/** By when the runs started. A run has a model where its session used it. */
export function verdictsOfSlice(database: Database, slice: Slice): Count[] {
  return database.all(
    `SELECT verdict AS key, count(*) AS count FROM runs
     WHERE started_at >= @since AND started_at < @until AND verdict IS NOT NULL
       AND (@project IS NULL OR record ->> 'project' = @project
         OR EXISTS (SELECT 1 FROM buckets WHERE session_id = runs.session_id AND ${PROJECT} = @project))
       AND (@model IS NULL OR EXISTS (SELECT 1 FROM buckets WHERE session_id = runs.session_id AND model = @model))
     GROUP BY verdict ORDER BY count DESC, key`,
    slice,
  );
}
