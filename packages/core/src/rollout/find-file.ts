import { join } from 'node:path';
import { namesIn } from '../home/files.ts';
import { DAY_MS } from '../model/calendar.ts';
import { timeInId } from './lines.ts';

/** Folders go by Codex's local date, which is within a day of the time in the thread's id. */
export function findSessionFile(codexHome: string, threadId: string): string | null {
  const createdAt = timeInId(threadId);
  if (createdAt === null) return null;

  for (const time of [createdAt, createdAt - DAY_MS, createdAt + DAY_MS]) {
    const folder = join(codexHome, 'sessions', ...new Date(time).toISOString().slice(0, 10).split('-'));
    const name = namesIn(folder).find((candidate) => candidate.endsWith(`${threadId}.jsonl`));
    if (name) return join(folder, name);
  }
  return null;
}
