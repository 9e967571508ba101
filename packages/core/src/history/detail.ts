import { dirname } from 'node:path';
import { replay } from '../diagnosis/diagnosis.ts';
import { homeAt } from '../home/paths.ts';
import { ensureToken } from '../home/token.ts';
import { keyedHash } from '../privacy/keyed-hash.ts';
import type { FileTurn } from '../rollout/file-turns.ts';
import { readSessionFile } from '../rollout/read-file.ts';
import type { Database } from '../store/database.ts';
import { factsOf, saveImportedFacts } from '../store/facts.ts';
import { filesOfSession, intakesOf, updateIntake } from '../store/imports.ts';
import { saveDiagnosis } from '../store/sessions.ts';
import { storedThresholds } from '../store/settings.ts';
import { keyOf } from './brief.ts';
import { factsOfIntakes } from './facts.ts';
import { findMoved } from './listing.ts';

/** Lists a session's imported turns, with what its files say that they did, and diagnoses it anew. */
export function storeDetail(database: Database, sessionId: string): void {
  // The files are read before the lock is taken, and the intakes under it: another process may be doing the same.
  const inFiles = readFiles(database, sessionId);

  database.write(() => {
    const intakes = intakesOf(database, sessionId).filter(({ isListed }) => !isListed);
    const facts = factsOfIntakes(sessionId, intakes, (thread, brief) =>
      inFiles.get(`${thread.id} ${keyOf(brief)}`),
    );
    saveImportedFacts(database, sessionId, facts);
    for (const intake of intakes) updateIntake(database, { ...intake, isListed: true });
    saveDiagnosis(database, sessionId, replay(factsOf(database, sessionId), storedThresholds(database)));
  });
}

function readFiles(database: Database, sessionId: string): Map<string, FileTurn> {
  const turns = new Map<string, FileTurn>();
  if (intakesOf(database, sessionId).every(({ isListed }) => isListed)) return turns;

  const hash = keyedHash(ensureToken(homeAt(dirname(database.path))));
  const files = filesOfSession(database, sessionId).flatMap((path) => findMoved(path) ?? []);
  for (const { path, size } of new Map(files.map((file) => [file.path, file])).values()) {
    const history = readSessionFile(path, size, hash);
    for (const turn of history.turns) turns.set(`${history.thread.id} ${keyOf(turn)}`, turn);
  }
  return turns;
}
