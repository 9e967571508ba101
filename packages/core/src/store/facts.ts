import type { Fact, SideFact } from '../model/fact.ts';
import { endOf, type Turn } from '../model/turn.ts';
import type { Database } from './database.ts';
import { addToTotals, amendTotals } from './totals.ts';

/** Stores one fact of a session that exists. `order` is its place among that session's facts. */
export function saveFact(database: Database, sessionId: string, fact: Fact, order: number): void {
  if (!('turn' in fact)) {
    database.run('INSERT INTO facts VALUES (?, ?, ?)', sessionId, order, JSON.stringify(fact));
    return;
  }

  const hasEnded = fact.type === 'turn_ended';
  database.run(
    `INSERT INTO turns VALUES (?, ?, ?, ?, ?, ?)
     ON CONFLICT DO UPDATE SET in_flight = excluded.in_flight, end_order = excluded.end_order, record = excluded.record`,
    ...[
      fact.turn.id,
      sessionId,
      Number(!hasEnded),
      order,
      hasEnded ? order : null,
      JSON.stringify(fact.turn),
    ],
  );
  // An import has counted its turns already.
  if (hasEnded && fact.turn.transport !== null) addToTotals(database, fact.turn);
}

/**
 * Stores facts that are in order, and gives their turns ids. Both follow the clock, as the recorder's do, and
 * start halfway through each millisecond's numbers, since the recorder's start at its beginning.
 */
export function saveImportedFacts(database: Database, sessionId: string, facts: Fact[]): void {
  let serial = 0;
  for (const fact of facts) {
    serial = Math.max(serial + 1, fact.at * 1000 + 500);
    if (fact.type === 'turn_started') {
      while (database.get('SELECT 1 FROM turns WHERE id = ?', serial)) serial += 1;
      fact.turn.id = serial;
    }
    saveFact(database, sessionId, fact, serial);
  }
}

/** For an ended turn whose usage or price has become known. An imported turn's totals are its intake's to amend. */
export function amendTurn(database: Database, before: Turn, after: Turn): void {
  database.run('UPDATE turns SET record = ? WHERE id = ?', JSON.stringify(after), after.id);
  database.run('UPDATE sessions SET undiagnosed = 1 WHERE id = ?', after.session_id);
  if (after.transport !== null) amendTotals(database, before, after);
}

/** Oldest first. */
export function turnsOfSession(database: Database, sessionId: string): Turn[] {
  return database.records('SELECT record FROM turns WHERE session_id = ? ORDER BY id', sessionId);
}

/** The session in which the recorder saw a thread start a turn between two times. Turn ids follow the clock. */
export function sessionOfThread(
  database: Database,
  threadId: string,
  from: number,
  until: number,
): string | null {
  const row = database.get<{ session_id: string }>(
    `SELECT session_id FROM turns WHERE id BETWEEN ? AND ?
       AND record ->> 'thread_id' = ? AND record ->> 'transport' IS NOT NULL`,
    ...[from * 1000, until * 1000, threadId],
  );
  return row?.session_id ?? null;
}

export function saveProgress(database: Database, turn: Turn): void {
  database.run('UPDATE turns SET record = ? WHERE id = ? AND in_flight', JSON.stringify(turn), turn.id);
}

export function turnsInFlight(database: Database, sessionId?: string): Turn[] {
  return sessionId === undefined
    ? database.records('SELECT record FROM turns INDEXED BY turns_in_flight WHERE in_flight')
    : database.records(
        'SELECT record FROM turns INDEXED BY turns_in_flight WHERE in_flight AND session_id = ?',
        sessionId,
      );
}

/** A session's whole history, in the order in which it was diagnosed. */
export function factsOf(database: Database, sessionId: string): Fact[] {
  const ordered: [order: number, fact: Fact][] = [];
  const turns = database.all<{ start_order: number; end_order: number | null; record: string }>(
    'SELECT start_order, end_order, record FROM turns WHERE session_id = ?',
    sessionId,
  );
  for (const row of turns) {
    const turn: Turn = JSON.parse(row.record);
    ordered.push([row.start_order, { type: 'turn_started', at: turn.started_at, turn }]);
    if (row.end_order !== null) ordered.push([row.end_order, { type: 'turn_ended', at: endOf(turn), turn }]);
  }

  const others = database.all<{ fact_order: number; record: string }>(
    'SELECT fact_order, record FROM facts WHERE session_id = ?',
    sessionId,
  );
  for (const row of others) ordered.push([row.fact_order, JSON.parse(row.record) as SideFact]);

  return ordered.sort(([left], [right]) => left - right).map(([, fact]) => fact);
}

/** The highest id or order in use, so that new ones follow it even after the clock is set back. */
export function lastSerial(database: Database): number {
  const row = database.get<{ serial: number }>(
    'SELECT max(id, coalesce(end_order, start_order)) AS serial FROM turns ORDER BY id DESC LIMIT 1',
  );
  return row?.serial ?? 0;
}
