import { parentPort, workerData } from 'node:worker_threads';
import { catchUpAgain } from '../history/catch-up.ts';
import { diagnosed } from '../history/diagnosed.ts';
import { UserError } from '../model/errors.ts';
import type { Format } from '../postmortem/formats.ts';
import { loadPostmortem } from '../postmortem/load.ts';
import { renderPostmortem } from '../postmortem/render.ts';
import { type Database, openForReading } from '../store/database.ts';
import { findSession } from '../store/find-session.ts';
import { overviewOf } from '../usage/overview.ts';
import { rangeOf, type UsageQuery } from '../usage/range.ts';
import { nowView } from './now.ts';
import type { Refusal } from './views.ts';

export type Question =
  | { view: 'now'; problems: string[] }
  | { view: 'session'; id: string; format: Format }
  | { view: 'overview'; query: UsageQuery };

/** Bytes, since they pass between threads without a copy. */
export type Answer = { body: Uint8Array<ArrayBuffer> } | Refusal;

let kept: Database | null = null;

parentPort?.on('message', async (question: Question) => {
  try {
    if (kept?.isReplaced) letGo();
    kept ??= openForReading(workerData);
    const body = new TextEncoder().encode(await answerTo(kept, question, Date.now()));
    parentPort?.postMessage({ body } satisfies Answer, [body.buffer]);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    parentPort?.postMessage({ error: error.message } satisfies Answer);
  } finally {
    // It would never show what is written once the disk is well again.
    if (kept?.fault || kept?.path !== workerData) letGo();
  }
});

function letGo(): void {
  kept?.close();
  kept = null;
}

async function answerTo(database: Database, question: Question, now: number): Promise<string> {
  if (question.view === 'overview') {
    const range = rangeOf(question.query, now);
    await catchUpAgain(database);
    return JSON.stringify(await overviewOf(database, range, now));
  }
  if (question.view === 'now') return JSON.stringify(nowView(database, question.problems, now));

  const { id, format } = question;
  const session = await diagnosed(database, findSession(database, id, '/'));
  if (!session) throw new UserError('No session has been recorded yet.');
  return renderPostmortem(loadPostmortem(database, session.id, now), format);
}
