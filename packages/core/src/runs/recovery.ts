import { type Brief, briefOf, keyOf } from '../history/brief.ts';
import { factsOfIntakes } from '../history/facts.ts';
import { listSessionFiles } from '../history/listing.ts';
import { Merger, type ReadFile } from '../history/merge.ts';
import type { Prices } from '../model/prices.ts';
import type { Run, RunWork } from '../model/run.ts';
import type { Turn } from '../model/turn.ts';
import type { KeyedHash } from '../privacy/keyed-hash.ts';
import { findSessionFile } from '../rollout/find-file.ts';
import { readSessionFile } from '../rollout/read-file.ts';
import type { Database } from '../store/database.ts';
import { turnsOfSession } from '../store/facts.ts';
import { importedOf } from '../store/imports.ts';
import { fuller, NO_WORK, withTurn } from './work.ts';

/** Gives the store what a dead recorder missed of a run, from Codex's files, and answers with the run's work as both tell it. */
export function recoverWork(
  database: Database,
  run: Run,
  sessionIds: string[],
  prices: Prices,
  hash: KeyedHash,
): RunWork {
  const recorded = (): Turn[] =>
    sessionIds.flatMap((id) => turnsOfSession(database, id)).filter(({ run_id }) => run_id === run.id);
  // A session's id is that of its first thread.
  const sessionsByThread = new Map(sessionIds.map((id) => [id, id]));
  for (const turn of recorded()) sessionsByThread.set(turn.thread_id, turn.session_id);

  const files = [...sessionsByThread].flatMap(([threadId, sessionId]): ReadFile[] => {
    const path = findSessionFile(run.codex_home, threadId);
    return listSessionFiles(path === null ? [] : [path]).files.map((file) => {
      return { file, history: readSessionFile(file.path, file.size, hash), sessionId, project: run.project };
    });
  });
  const merger = new Merger(database, prices);
  database.write(() => {
    for (const file of files) merger.merge(file);
  });

  const ofRun = ({ at }: { at: number }): boolean => at >= run.started_at;
  const inFiles = files.flatMap((read) =>
    turnsOf(
      read,
      read.history.turns.filter(ofRun).map((turn) => briefOf(turn, prices)),
    ),
  );
  const onlyInFiles = files.flatMap((read) =>
    turnsOf(read, importedOf(database, read.history.thread.id).filter(ofRun)),
  );
  const inStore = [...recorded(), ...onlyInFiles].reduce(withTurn, NO_WORK);
  // A turn whose usage was recovered still lacks its output, which only the file has.
  return fuller(inStore, { ...inFiles.reduce(withTurn, NO_WORK), totals: NO_WORK.totals });
}

function turnsOf({ history: { thread, turns }, sessionId }: ReadFile, briefs: Brief[]): Turn[] {
  const byKey = new Map(turns.map((turn) => [keyOf(turn), turn]));
  const intake = { id: 0, thread, briefs, isListed: false };
  const facts = factsOfIntakes(sessionId, [intake], (_thread, brief) => byKey.get(keyOf(brief)));
  return facts.flatMap((fact) => (fact.type === 'turn_ended' ? [fact.turn] : []));
}
