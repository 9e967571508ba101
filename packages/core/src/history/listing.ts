import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { messageOf } from '../model/errors.ts';

export interface SessionFile {
  path: string;
  size: number;
  /** Changes whenever the file does. */
  stamp: string;
}

export interface Listing {
  files: SessionFile[];
  problems: string[];
}

const FOLDERS = ['sessions', 'archived_sessions'];
const SESSION_FILE = /\.jsonl(\.zst)?$/;

export function isCodexHome(folder: string): boolean {
  return FOLDERS.some((name) => existsSync(join(folder, name)));
}

export function listCodexHome(home: string): Listing {
  return listSessionFiles(FOLDERS.map((name) => join(home, name)));
}

/** Each place is a session file, or a folder with such files at any depth. */
export function listSessionFiles(places: string[]): Listing {
  const listing: Listing = { files: [], problems: [] };
  const seenFolders = new Set<string>();

  const visit = (path: string, isAskedFor: boolean): void => {
    try {
      const stats = statSync(path, { throwIfNoEntry: false });
      if (stats?.isFile() && (isAskedFor || SESSION_FILE.test(path)))
        listing.files.push({ path, size: stats.size, stamp: `${stats.size} ${stats.mtimeMs}` });
      // Links can lead in a circle.
      if (!stats?.isDirectory() || seenFolders.has(`${stats.dev} ${stats.ino}`)) return;
      seenFolders.add(`${stats.dev} ${stats.ino}`);
      for (const name of readdirSync(path)) visit(`${path}/${name}`, false);
    } catch (error) {
      listing.problems.push(`Cannot read ${path}: ${messageOf(error)}.`);
    }
  };
  for (const place of places) visit(place, true);
  return listing;
}

/** Where a file is now: Codex compresses old files, and moves those that are archived. */
export function findMoved(path: string): SessionFile | undefined {
  const plain = path.replace(/\.zst$/, '');
  const archived = plain.replace(
    /\/sessions\/\d+\/\d+\/\d+\/[^/]+$/,
    () => `/archived_sessions/${basename(plain)}`,
  );
  return listSessionFiles([plain, `${plain}.zst`, archived, `${archived}.zst`]).files[0];
}
