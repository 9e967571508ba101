import type { Tallied } from '../api/views.ts';
import { workingCalls } from '../model/tool.ts';
import { isCounted, modelOf, type Purpose, type Turn, totalsOf } from '../model/turn.ts';
import { addTotals, NO_TOTALS, roundDollars, TOTALS_FIELDS, type Totals } from '../model/usage.ts';
import { sampleOf } from '../usage/samples.ts';
import { type Carried, loadCarried, saveCarried } from './carried.ts';
import type { Database } from './database.ts';

export const BUCKET_MS = 15 * 60 * 1000;

const list = (each: (field: string) => string): string => TOTALS_FIELDS.map(each).join(', ');
// The cost stays NULL until some turn has a price.
const ADD = list((field) =>
  field === 'cost_usd'
    ? 'cost_usd = coalesce(cost_usd + @cost_usd, cost_usd, @cost_usd)'
    : `${field} = ${field} + @${field}`,
);

export const SUM_OF_TOTALS = list((field) => `sum(${field}) AS ${field}`);

const ADD_TO_SESSION = `UPDATE sessions SET ${ADD} WHERE id = @session_id`;
const PROJECT = '(SELECT project FROM sessions WHERE id = @session_id)';
const ADD_TO_BUCKET = `
  INSERT INTO buckets (starts_at, session_id, model, purpose, imported, project, samples, ${list((field) => field)})
  VALUES (@starts_at, @session_id, @model, @purpose, @imported, ${PROJECT}, @sample, ${list((field) => `@${field}`)})
  ON CONFLICT DO UPDATE SET ${ADD}, samples = samples || @sample`;
const ADD_TO_TALLY = `
  INSERT INTO tallies VALUES (@kind, @starts_at, @session_id, @model, @key, ${PROJECT}, @count)
  ON CONFLICT DO UPDATE SET count = count + @count`;

/** Where in the rolled-up tables something is counted. */
interface Place {
  starts_at: number;
  session_id: string;
  model: string;
}

export function placeOf(sessionId: string, model: string | null, at: number): Place {
  return { starts_at: at - (at % BUCKET_MS), session_id: sessionId, model: model ?? 'unknown' };
}

/** Adds an ended turn to its session's totals and to every rolled-up table. Call it once a turn. */
export function addToTotals(database: Database, turn: Turn): void {
  const place = placeOf(turn.session_id, modelOf(turn), turn.started_at);
  if (turn.purpose !== 'prewarm') tallyTurn(database, place, turn);
  if (isCounted(turn))
    addToBucket(database, { ...place, purpose: turn.purpose, imported: 0 }, totalsOf(turn), sampleOf(turn));
}

/** Corrects the totals for a recorded turn whose usage or price has become known since it was added. */
export function amendTotals(database: Database, before: Turn, after: Turn): void {
  if (!isCounted(after)) return;
  const place = placeOf(after.session_id, modelOf(after), after.started_at);
  const [old, change] = [totalsOf(before), totalsOf(after)];
  for (const field of TOTALS_FIELDS) if (field !== 'cost_usd') change[field] -= old[field];
  addToBucket(database, { ...place, purpose: after.purpose, imported: 0 }, change);
  if (before.status !== after.status) tally(database, place, 'status', before.status, -1);
}

/** Adds to a bucket and to its session. */
export function addToBucket(
  database: Database,
  bucket: Place & { purpose: Purpose; imported: 0 | 1 },
  totals: Totals,
  sample = '',
): void {
  const values = { ...totals, ...bucket, sample };
  database.run(ADD_TO_SESSION, values);
  database.run(ADD_TO_BUCKET, values);
}

export function unpricedSessions(database: Database): { session_id: string; model: string }[] {
  return database.all('SELECT DISTINCT session_id, model FROM buckets WHERE unpriced_turns > 0');
}

export function tally(database: Database, place: Place, kind: Tallied, key: string, count = 1): void {
  database.run(ADD_TO_TALLY, { ...place, kind, key, count });
}

function tallyTurn(database: Database, place: Place, turn: Turn): void {
  const { status, expected_model: expected, served_model: served } = turn;
  if (status !== 'completed') tally(database, place, 'status', status);
  if (status === 'blocked') tally(database, place, 'rule', turn.error?.code ?? 'unknown');
  if (expected !== null) tally(database, place, 'fallback', `${expected} → ${served}`);
  for (const { tool } of workingCalls(turn.tool_calls)) tally(database, place, 'tool', tool);
}

/** Picks the totals out of a row. A sum over no rows is NULL. */
export function totalsIn(row: Partial<Record<keyof Totals, number | null>> | undefined): Totals {
  const totals = { ...NO_TOTALS };
  for (const field of TOTALS_FIELDS) totals[field] = row?.[field] ?? 0;
  return { ...totals, cost_usd: typeof row?.cost_usd === 'number' ? roundDollars(row.cost_usd) : null };
}

/** What the recorder saw of one session. Imported turns are left out, since they never touch a budget. */
export function recordedInSession(database: Database, sessionId: string): Totals {
  const sql = `SELECT ${SUM_OF_TOTALS} FROM buckets WHERE session_id = ? AND NOT imported`;
  const carried = new Map(loadCarried(database).sessions).get(sessionId);
  return addTotals(totalsIn(database.get(sql, sessionId)), carried ?? NO_TOTALS);
}

export function recordedSince(database: Database, since: number): Totals {
  const sql = `SELECT ${SUM_OF_TOTALS} FROM buckets WHERE starts_at >= ? AND NOT imported`;
  const { day } = loadCarried(database);
  return addTotals(totalsIn(database.get(sql, since)), day.start >= since ? day.totals : NO_TOTALS);
}

/** For a new database: keeps what budgets have counted and it lacks. */
export function carryOver(database: Database, { day, sessions }: Carried): void {
  saveCarried(database, {
    day: { start: day.start, totals: less(day.totals, recordedSince(database, day.start)) },
    sessions: sessions.map(([id, totals]) => [id, less(totals, recordedInSession(database, id))]),
  });
}

function less(whole: Totals, part: Totals): Totals {
  const rest = { ...whole, cost_usd: whole.cost_usd && whole.cost_usd - (part.cost_usd ?? 0) };
  for (const field of TOTALS_FIELDS) if (field !== 'cost_usd') rest[field] -= part[field];
  return rest;
}
