import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { findHome } from '@blackbox/core/home/paths';
import type { StoredEvent } from '@blackbox/core/model/event';
import { type Database, openAsItCanBe } from '@blackbox/core/store/database';
import { cursorBeforeLast, eventsAfter } from '@blackbox/core/store/events';
import { openRecords } from '../records.ts';

interface Following {
  sessionId: string | null;
  runId?: string;
  /** The last event already seen. Without one, the latest `history` events come first. */
  after?: number;
  history: number;
  /** Asked whenever all that is stored has been given. */
  isOver(): boolean;
}

const POLL_MS = 40;
const BATCH = 500;

/**
 * Events in order, each once. They are read from the store and not from the recorder, so a slow
 * reader holds nobody up, and a restart of the recorder loses nothing.
 */
export async function* follow({
  sessionId,
  runId,
  after,
  history,
  isOver,
}: Following): AsyncGenerator<StoredEvent> {
  const isNew = !existsSync(findHome().database);
  while (!existsSync(findHome().database) && !isOver()) await sleep(POLL_MS);
  const open = (): Database => openAsItCanBe(findHome().database);
  const database = existsSync(findHome().database) ? open() : openRecords();
  let cursor = after ?? (isNew ? 0 : cursorBeforeLast(database, history, sessionId));

  for (;;) {
    // A damaged database gives way to a new one, whose events are numbered from the start.
    if (database.isReplaced) cursor = 0;
    if (database.isReplaced || database.fault) database.reopen(open);
    // Asked first, so that what was written before the end is still read.
    const wasOver = isOver();
    const events = eventsAfter(database, cursor, sessionId, BATCH);
    cursor = events.at(-1)?.id ?? cursor;
    yield* events.filter((event) => runId === undefined || event.run_id === runId);
    if (events.length === BATCH) continue;
    if (wasOver) return;
    await sleep(POLL_MS);
  }
}
