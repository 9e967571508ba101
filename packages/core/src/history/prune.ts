import type { Database } from '../store/database.ts';
import { pruneRun, pruneSession, runsToPrune, sessionsToPrune, shrink } from '../store/prune.ts';

export interface PrunePlan {
  /** Epoch milliseconds. */
  before: number;
  sessions: { id: string; turns: number }[];
  runs: string[];
}

const SESSIONS_AT_ONCE = 10;
const RUNS_AT_ONCE = 100;

export function planPrune(database: Database, before: number): PrunePlan {
  return database.read(() => ({
    before,
    sessions: sessionsToPrune(database, before),
    runs: runsToPrune(database, before),
  }));
}

/** Each step is one short transaction, so that the caller can let other work in between, or stop. */
export function* pruneSteps(database: Database, { before, sessions, runs }: PrunePlan): Generator<void> {
  for (let start = 0; start < sessions.length; start += SESSIONS_AT_ONCE) {
    yield database.write(() => {
      for (const { id } of sessions.slice(start, start + SESSIONS_AT_ONCE))
        pruneSession(database, id, before);
    });
  }
  for (let start = 0; start < runs.length; start += RUNS_AT_ONCE) {
    yield database.write(() => {
      for (const id of runs.slice(start, start + RUNS_AT_ONCE)) pruneRun(database, id);
    });
  }
  while (shrink(database)) yield;
}
