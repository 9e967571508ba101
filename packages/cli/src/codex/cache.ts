import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomically } from '@blackbox/core/home/files';
import { DAY_MS } from '@blackbox/core/model/calendar';
import { asObject, parseJson } from '@blackbox/core/model/json';
import type { Installation } from './installation.ts';

interface Question<Answer> {
  topic: string;
  /** The answer stands until one of these, or the executable, is written, made or removed. */
  files?: string[];
  /** Whatever else it depends on. Only a hash is kept. */
  inputs?: unknown;
  maxAgeMs?: number;
  ask(): Promise<Answer>;
  /** False for an answer that is a failure, or could hold a secret. */
  mayKeep(answer: Answer): boolean;
}

/** Raise this when the shape of any answer changes. */
const FORMAT = 1;

/** A version manager's shim stays the same while the Codex behind it changes, so every answer expires. */
const MAX_AGE_MS = DAY_MS;

/** Answers from the cache where it can. There is one file for each topic, executable and Codex home. */
export async function remember<Answer>(codex: Installation, question: Question<Answer>): Promise<Answer> {
  const { topic, files = [], inputs, maxAgeMs = MAX_AGE_MS } = question;
  const path = join(codex.cacheFolder, `${topic}-${hash([codex.executable, codex.home])}.json`);
  const key = hash([FORMAT, inputs, [codex.executable, ...files].map(fingerprint)]);

  const entry = asObject(parseJson(readOrEmpty(path)));
  const age = Date.now() - Number(entry.savedAt);
  if (entry.key === key && age >= 0 && age < maxAgeMs) return entry.answer as Answer;

  const answer = await question.ask();
  if (question.mayKeep(answer)) save(codex.cacheFolder, path, { key, savedAt: Date.now(), answer });
  return answer;
}

export function readOrEmpty(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

function hash(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 24);
}

function fingerprint(path: string): string | null {
  try {
    // The change time, since npm gives every file that it unpacks the same modification time.
    const { ino, size, ctimeMs } = statSync(path);
    return `${path} ${ino} ${size} ${ctimeMs}`;
  } catch {
    return null;
  }
}

function save(folder: string, path: string, entry: object): void {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeAtomically(path, JSON.stringify(entry));
  } catch {
    // A cache that cannot be written costs only time: the next run asks again.
  }
}
