import { accessSync, closeSync, constants, existsSync, openSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import Sqlite from 'better-sqlite3';
import { PRIVATE_FILE } from '../home/paths.ts';
import { codeOf, UserError } from '../model/errors.ts';
import { Database } from './connection.ts';
import { reportDamage } from './damage.ts';
import { explain, isDamage, isUnavailable } from './faults.ts';
import { MIGRATIONS } from './migrations.ts';

export type { Database };

export const FORMAT = MIGRATIONS.length;

const LOCK_WAIT_MS = 5000;
const IN_MEMORY = ':memory:';

let isBindingLoaded = false;

/** Creates the database, or brings it up to this version's format. */
export function openDatabase(path: string, timeout = LOCK_WAIT_MS): Database {
  // Closing a connection that can write folds a leftover log into the database, so a reader looks first.
  if (existsSync(`${path}-wal`)) refuseNewerDatabase(path, timeout);

  return explained(path, () => {
    // SQLite gives its journal files the mode of the database.
    if (path !== IN_MEMORY && !existsSync(path)) closeSync(openSync(path, 'a', PRIVATE_FILE));
    const sqlite = connect(path, { timeout });
    try {
      if (formatOf(sqlite, path) < FORMAT) migrate(sqlite, path);
      sqlite.pragma('synchronous = NORMAL');
      return new Database(sqlite, path, path === IN_MEMORY ? null : writingFault(path));
    } catch (error) {
      sqlite.close();
      throw error;
    }
  });
}

/** For commands that only read: where nothing has been recorded, an empty database that leaves no file. */
export function openForReading(path: string): Database {
  return hasContent(path) ? openAsItCanBe(path) : openDatabase(IN_MEMORY);
}

/** On a full or read-only disk, or under another's lock, the file can still be read as it stands. */
export function openAsItCanBe(path: string, timeout = LOCK_WAIT_MS): Database {
  try {
    return openDatabase(path, timeout);
  } catch (error) {
    const still = isUnavailable(error) && !isDamage(error) ? openStill(path) : null;
    if (!still) throw error;
    return new Database(still, path, writingFault(path) ?? explain(path, error));
  }
}

/** Traffic must flow whatever the state of the file, so where nothing can be read, an empty database stands in. */
export function openForRecording(path: string, { waits }: { waits: boolean }): Database {
  try {
    return openAsItCanBe(path, waits ? LOCK_WAIT_MS : 0);
  } catch (error) {
    // At the start, a newer format or a missing binding is a reason not to record at all.
    if (waits && !isUnavailable(error)) throw error;
    const empty = connect(IN_MEMORY, {});
    migrate(empty, IN_MEMORY);
    return new Database(empty, path, explain(path, error));
  }
}

/** With no lock and no log, neither of which can be had. */
function openStill(path: string): Sqlite.Database | null {
  let sqlite: Sqlite.Database | undefined;
  try {
    sqlite = connect(`${pathToFileURL(path)}?immutable=1`, { readonly: true });
    if (formatOf(sqlite, path) === FORMAT && sqlite.prepare('SELECT 1 FROM settings')) return sqlite;
  } catch {
    // The first error says more.
  }
  sqlite?.close();
  return null;
}

/** SQLite opens a file that it may not write for reading, and says nothing. */
function writingFault(path: string): UserError | null {
  try {
    for (const place of [dirname(path), path]) accessSync(place, constants.W_OK);
    return null;
  } catch (error) {
    return explain(path, error);
  }
}

/** Throws for a database that a newer version wrote. Changes none. */
export function refuseNewerDatabase(path: string, timeout = LOCK_WAIT_MS): void {
  if (!hasContent(path)) return;
  explained(path, () => {
    const sqlite = connect(path, { readonly: true, timeout });
    try {
      formatOf(sqlite, path);
    } finally {
      sqlite.close();
    }
  });
}

/** Holds a lock that the system drops when this process ends, however it ends. `null` where another has it. */
export function takeLock(path: string): { release(): void } | null {
  return explained(path, () => {
    closeSync(openSync(path, 'a', PRIVATE_FILE));
    const sqlite = connect(path, { timeout: 0 });
    try {
      sqlite.exec('PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE');
      return { release: () => sqlite.close() };
    } catch (error) {
      sqlite.close();
      if (codeOf(error) === 'SQLITE_BUSY') return null;
      throw error;
    }
  });
}

/** False too where the lock cannot be tried, as in a read-only folder. */
export function isLocked(path: string): boolean {
  try {
    const lock = takeLock(path);
    lock?.release();
    return lock === null;
  } catch (error) {
    if (isUnavailable(error)) return false;
    throw error;
  }
}

function hasContent(path: string): boolean {
  return existsSync(path) && statSync(path).size > 0;
}

function formatOf(sqlite: Sqlite.Database, path: string): number {
  const format = Number(sqlite.pragma('user_version', { simple: true }));
  if (format <= FORMAT) return format;
  throw new UserError(
    `${path} was written by a newer Blackbox (format ${format}; this one reads up to ${FORMAT}), and is left untouched. ` +
      'Upgrade Blackbox, or set BLACKBOX_HOME to another folder.',
  );
}

function migrate(sqlite: Sqlite.Database, path: string): void {
  // So that pruning can give space back in small steps. It takes effect only before the first table.
  sqlite.pragma('auto_vacuum = INCREMENTAL');
  sqlite.pragma('journal_mode = WAL');
  const applyMissing = sqlite.transaction(() => {
    // Read again under the lock: another process may have been here first.
    for (const migration of MIGRATIONS.slice(formatOf(sqlite, path))) sqlite.exec(migration);
    sqlite.pragma(`user_version = ${FORMAT}`);
  });
  applyMissing.immediate();
}

function explained<Result>(path: string, open: () => Result): Result {
  try {
    return open();
  } catch (error) {
    if (isDamage(error)) reportDamage(path);
    throw explain(path, error);
  }
}

function connect(name: string, options: Sqlite.Options): Sqlite.Database {
  if (isBindingLoaded) return new Sqlite(name, options);
  // The binding reads this once, as it loads. It must not reach Codex, or what Codex starts.
  const { SQLITE_USE_URI: before } = process.env;
  process.env.SQLITE_USE_URI = '1';
  isBindingLoaded = true;
  try {
    return new Sqlite(name, options);
  } finally {
    if (before === undefined) delete process.env.SQLITE_USE_URI;
    else process.env.SQLITE_USE_URI = before;
  }
}
