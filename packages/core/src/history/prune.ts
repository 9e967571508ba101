import { rmSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { pruneAudit } from '../guard/audit/prune.ts';
import { namesIn } from '../home/files.ts';
import type { Home } from '../home/paths.ts';
import { countAuditRowsBefore } from '../store/audit.ts';
import type { Database } from '../store/database.ts';
import { isRunKept, pruneRun, pruneSession, runsToPrune, sessionsToPrune, shrink } from '../store/prune.ts';
import { loadRun } from '../store/runs.ts';

interface PrunePlan {
  /** Epoch milliseconds. */
  before: number;
  sessions: { id: string; turns: number }[];
  runs: string[];
  /** Folders. */
  captures: string[];
  /** How many entries of the audit log. */
  decisions: number;
}

const RUN_ID = /^[\da-f]{24}$/;
const SESSIONS_AT_ONCE = 10;
const RUNS_AT_ONCE = 100;

export function planPrune(database: Database, home: Home, before: number): PrunePlan {
  return database.read(() => {
    const runs = runsToPrune(database, before);
    const captures = capturesToPrune(database, home.captures, new Set(runs), before);
    const decisions = countAuditRowsBefore(database, before);
    return { before, sessions: sessionsToPrune(database, before), runs, captures, decisions };
  });
}

/** Each step is one short transaction or one file, so that the caller can let other work in between, or stop. */
export function* pruneSteps(
  database: Database,
  home: Home,
  { before, sessions, runs, captures }: PrunePlan,
): Generator<void> {
  for (const folder of captures) {
    if (isRunKept(database, basename(folder), before)) continue;
    for (const name of namesIn(folder)) yield rmSync(join(folder, name), { recursive: true, force: true });
    rmSync(folder, { recursive: true, force: true });
  }
  for (let start = 0; start < sessions.length; start += SESSIONS_AT_ONCE) {
    yield database.write(() => {
      for (const { id } of sessions.slice(start, start + SESSIONS_AT_ONCE))
        pruneSession(database, id, before);
    });
  }
  for (let start = 0; start < runs.length; start += RUNS_AT_ONCE) {
    yield database.write(() => {
      for (const id of runs.slice(start, start + RUNS_AT_ONCE)) pruneRun(database, id, before);
    });
  }
  yield* pruneAudit(database, home, before);
  while (shrink(database)) yield;
}

/** A capture goes with its run. One whose run the database has lost goes by its own age. */
function capturesToPrune(database: Database, folder: string, runs: Set<string>, before: number): string[] {
  const isOldOrphan = (id: string): boolean =>
    RUN_ID.test(id) &&
    loadRun(database, id) === null &&
    (statSync(join(folder, id), { throwIfNoEntry: false })?.mtimeMs ?? before) < before;
  const ids = namesIn(folder).filter((id) => runs.has(id) || isOldOrphan(id));
  return ids.map((id) => join(folder, id));
}
