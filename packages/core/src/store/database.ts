import { closeSync, existsSync, openSync, statSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import Sqlite from 'better-sqlite3';
import { PRIVATE_FILE } from '../home/paths.ts';
import { codeOf, messageOf, UserError } from '../model/errors.ts';
import { MIGRATIONS } from './migrations.ts';

export const FORMAT = MIGRATIONS.length;

const LOCK_WAIT_MS = 5000;
const SMALL_CACHE_KIB = 2048;

/** An open database, with its statements prepared once. */
export class Database {
  readonly #sqlite: Sqlite.Database;
  readonly #statements = new Map<string, Sqlite.Statement>();
  readonly #transaction: Sqlite.Transaction<(work: () => unknown) => unknown>;

  constructor(sqlite: Sqlite.Database) {
    this.#sqlite = sqlite;
    this.#transaction = sqlite.transaction((work) => work());
  }

  get path(): string {
    return this.#sqlite.name;
  }

  /** For a statement that must be stepped to its end. */
  execute(sql: string): void {
    this.#sqlite.exec(sql);
  }

  run(sql: string, ...parameters: unknown[]): Sqlite.RunResult {
    return this.#statement(sql).run(...parameters);
  }

  get<Row>(sql: string, ...parameters: unknown[]): Row | undefined {
    return this.#statement(sql).get(...parameters) as Row | undefined;
  }

  all<Row>(sql: string, ...parameters: unknown[]): Row[] {
    return this.#statement(sql).all(...parameters) as Row[];
  }

  /** The parsed `record` column of each row. */
  records<Record>(sql: string, ...parameters: unknown[]): Record[] {
    return this.all<{ record: string }>(sql, ...parameters).map(({ record }) => JSON.parse(record));
  }

  /** All or nothing. Takes the write lock first, so that it cannot fail for want of it halfway. */
  write<Result>(work: () => Result): Result {
    return this.#transaction.immediate(work) as Result;
  }

  /** Sees the database as it was at one moment. */
  read<Result>(work: () => Result): Result {
    return this.#transaction.deferred(work) as Result;
  }

  /** From here on, a lock held by another process is an error at once. */
  stopWaitingForLocks(): void {
    this.#sqlite.pragma('busy_timeout = 0');
  }

  /** For a process that stays. It writes the same few pages, and the binding's default would keep 16 MB of others. */
  keepCacheSmall(): void {
    this.#sqlite.pragma(`cache_size = -${SMALL_CACHE_KIB}`);
  }

  close(): void {
    this.#sqlite.close();
  }

  #statement(sql: string): Sqlite.Statement {
    const statement = this.#statements.get(sql) ?? this.#sqlite.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }
}

/** Creates the database, or brings it up to this version's format. */
export function openDatabase(path: string): Database {
  // Closing a connection that can write folds a leftover log into the database, so a reader looks first.
  if (existsSync(`${path}-wal`)) refuseNewerDatabase(path);

  return explained(path, () => {
    // SQLite gives its journal files the mode of the database.
    if (path !== ':memory:' && !existsSync(path)) closeSync(openSync(path, 'a', PRIVATE_FILE));
    const sqlite = new Sqlite(path, { timeout: LOCK_WAIT_MS });
    try {
      if (formatOf(sqlite, path) < FORMAT) migrate(sqlite, path);
      sqlite.pragma('synchronous = NORMAL');
      return new Database(sqlite);
    } catch (error) {
      sqlite.close();
      throw error;
    }
  });
}

/** For commands that only read: where nothing has been recorded, an empty database that leaves no file. */
export function openForReading(path: string): Database {
  return openDatabase(hasContent(path) ? path : ':memory:');
}

/** Throws for a database that a newer version wrote. Changes none. */
export function refuseNewerDatabase(path: string): void {
  if (!hasContent(path)) return;
  explained(path, () => {
    const sqlite = new Sqlite(path, { readonly: true, timeout: LOCK_WAIT_MS });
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
    const sqlite = new Sqlite(path, { timeout: 0 });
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
    if (error instanceof UserError) throw error;
    if (/bindings file|NODE_MODULE_VERSION|better_sqlite3\.node/.test(messageOf(error))) {
      throw new UserError(
        `SQLite's native binding is missing, or was built for another Node than ${process.version}. ` +
          `Run \`npm run install --prefix ${sqliteFolder()}\`.`,
      );
    }
    const failure = new UserError(
      `Cannot open ${path}: ${messageOf(error)}. ${remedyFor(codeOf(error) ?? '')}`,
    );
    throw Object.assign(failure, { code: codeOf(error) });
  }
}

/** As a shell reads it. `npm rebuild` would build nothing there, since the package is a bundled dependency. */
function sqliteFolder(): string {
  const folder = dirname(createRequire(import.meta.url).resolve('better-sqlite3/package.json'));
  return /^[\w@./-]+$/.test(folder) ? folder : `'${folder.replaceAll("'", "'\\''")}'`;
}

function remedyFor(code: string): string {
  if (/NOTADB|CORRUPT/.test(code)) return 'Move it away, and Blackbox starts a new one.';
  if (/BUSY|LOCKED/.test(code)) return 'Close the program that holds it, and try again.';
  return 'Check that its folder is yours and that the disk has room, or set BLACKBOX_HOME to another folder.';
}
