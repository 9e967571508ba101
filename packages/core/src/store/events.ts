import type { NewEvent, StoredEvent } from '../model/event.ts';
import type { Database } from './database.ts';

export function appendEvent(database: Database, event: NewEvent): void {
  database.run(
    'INSERT INTO events (session_id, record) VALUES (?, ?)',
    event.session_id,
    JSON.stringify(event),
  );
}

/** Up to `limit` events past the cursor, oldest first: of one session, or of all. */
export function eventsAfter(
  database: Database,
  cursor: number,
  sessionId: string | null,
  limit: number,
): StoredEvent[] {
  const rows = database.all<{ id: number; record: string }>(
    `SELECT id, record FROM events WHERE id > @cursor ${ofSession(sessionId)} ORDER BY id LIMIT @limit`,
    { cursor, sessionId, limit },
  );
  return rows.map(({ id, record }) => ({ id, ...JSON.parse(record) }));
}

/** The cursor after which the last `count` events stand. */
export function cursorBeforeLast(database: Database, count: number, sessionId: string | null): number {
  const row = database.get<{ id: number }>(
    `SELECT id FROM events WHERE true ${ofSession(sessionId)} ORDER BY id DESC LIMIT 1 OFFSET @count`,
    { count, sessionId },
  );
  return row?.id ?? 0;
}

function ofSession(sessionId: string | null): string {
  return sessionId === null ? '' : 'AND session_id = @sessionId';
}
