import { isCounted, modelOf, type Turn, totalsOf } from '../model/turn.ts';
import { NO_TOTALS, roundDollars, TOTALS_FIELDS, type Totals } from '../model/usage.ts';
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
const ADD_TO_BUCKET = `
  INSERT INTO buckets (starts_at, session_id, model, purpose, imported, ${list((field) => field)})
  VALUES (@starts_at, @session_id, @model, @purpose, @imported, ${list((field) => `@${field}`)})
  ON CONFLICT DO UPDATE SET ${ADD}`;

/** Adds an ended turn to the running totals. Call it once a turn. */
export function addToTotals(database: Database, turn: Turn): void {
  if (!isCounted(turn)) return;
  const values = {
    ...totalsOf(turn),
    starts_at: turn.started_at - (turn.started_at % BUCKET_MS),
    session_id: turn.session_id,
    model: modelOf(turn) ?? 'unknown',
    purpose: turn.purpose,
    imported: Number(turn.transport === null),
  };
  database.run(ADD_TO_SESSION, values);
  database.run(ADD_TO_BUCKET, values);
}

/** Picks the totals out of a row. A sum over no rows is NULL. */
export function totalsIn(row: Partial<Record<keyof Totals, number | null>> | undefined): Totals {
  const totals = { ...NO_TOTALS };
  for (const field of TOTALS_FIELDS) totals[field] = row?.[field] ?? 0;
  return { ...totals, cost_usd: typeof row?.cost_usd === 'number' ? roundDollars(row.cost_usd) : null };
}

/** What the recorder saw of one session. Imported turns are left out, since they never touch a budget. */
export function recordedInSession(database: Database, sessionId: string): Totals {
  return totalsIn(
    database.get(`SELECT ${SUM_OF_TOTALS} FROM buckets WHERE session_id = ? AND NOT imported`, sessionId),
  );
}

export function recordedSince(database: Database, since: number): Totals {
  return totalsIn(
    database.get(`SELECT ${SUM_OF_TOTALS} FROM buckets WHERE starts_at >= ? AND NOT imported`, since),
  );
}
