import { randomBytes } from 'node:crypto';
import { readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { codeOf } from '../model/errors.ts';
import { PRIVATE_FILE } from './paths.ts';

/** UTF-8 text without its byte order mark; `null` where there is no such file. */
export function readTextIfPresent(path: string): string | null {
  try {
    return new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    if (codeOf(error) === 'ENOENT' || codeOf(error) === 'ENOTDIR') return null;
    throw error;
  }
}

/** None where the folder is not there, or cannot be read. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** A reader sees the old file or the new one, never a part. */
export function writeAtomically(path: string, text: string, mode = PRIVATE_FILE): void {
  const draft = `${path}.${randomBytes(4).toString('hex')}.tmp`;
  try {
    writeFileSync(draft, text, { mode });
    renameSync(draft, path);
  } finally {
    rmSync(draft, { force: true });
  }
}

export const NO_FILE = 'none';

/** Changes whenever the file does. */
export function stampOf(path: string): string {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats ? `${stats.ino} ${stats.mtimeMs} ${stats.size}` : NO_FILE;
}
