import { existsSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { readTextIfPresent, stampOf } from '../home/files.ts';
import { PRIVATE_FILE } from '../home/paths.ts';

const SET_ASIDE = /^damaged-[\dTZ.-]+\.db$/;

const noteOf = (path: string): string => `${path}-damage`;

/** Leaves word for the recorder, which alone may move the file, and may never read the page that is damaged. */
export function reportDamage(path: string): void {
  try {
    writeFileSync(noteOf(path), stampOf(path), { mode: PRIVATE_FILE });
  } catch {
    // The next to meet the damage tries again.
  }
}

/** A report holds only for the file as it was then: it may have been restored since. */
export function isReportedDamaged(path: string): boolean {
  return existsSync(noteOf(path)) && readTextIfPresent(noteOf(path)) === stampOf(path);
}

/**
 * Renames a database with its log, so that SQLite still opens them as one. Call it before closing: SQLite
 * folds the log into a database as it closes it, but leaves alone one that has moved.
 */
export function setAside(path: string): void {
  const aside = join(dirname(path), `damaged-${new Date().toISOString().replaceAll(':', '')}.db`);
  if (existsSync(aside)) throw new Error(`${aside} exists`);
  for (const ending of ['-wal', '-shm', ''])
    if (existsSync(path + ending)) renameSync(path + ending, aside + ending);
  rmSync(noteOf(path), { force: true });
}

/** One for each database that was set aside and is still in the folder. */
export function damageNotices(folder: string): string[] {
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => SET_ASIDE.test(name)) : [];
  return names.map(
    (name) =>
      `A damaged database was set aside as ${join(folder, name)}, so older records are missing. ` +
      'Run `blackbox import` to bring back their usage, then move or delete that file.',
  );
}
