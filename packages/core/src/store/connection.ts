import { statSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import type { UserError } from '../model/errors.ts';
import { reportDamage } from './damage.ts';
import { explain, isDamage, isUnavailable } from './faults.ts';

const SMALL_CACHE_KIB = 2048;

interface Connection {
  sqlite: Sqlite.Database;
  statements: Map<string, Sqlite.Statement>;
  transaction: Sqlite.Transaction<(work: () => unknown) => unknown>;
  inode: number | undefined;
  fault: UserError | null;
}

/** An open database, with its statements prepared once. */
export class Database {
  readonly path: string;
  #connection: Connection;

  constructor(sqlite: Sqlite.Database, path = sqlite.name, fault: UserError | null = null) {
    this.path = path;
    const transaction = sqlite.transaction((work) => work());
    this.#connection = { sqlite, statements: new Map(), transaction, inode: inodeOf(path), fault };
  }

  /** Why it could not be opened for writing. It can then only be read, and may lack the newest records. */
  get fault(): UserError | null {
    return this.#connection.fault;
  }

  /** Whether another file has taken its place since it was opened. */
  get isReplaced(): boolean {
    return (inodeOf(this.path) ?? this.#connection.inode) !== this.#connection.inode;
  }

  /** For a statement that must be stepped to its end. */
  execute(sql: string): void {
    this.#use(({ sqlite }) => sqlite.exec(sql));
  }

  run(sql: string, ...parameters: unknown[]): Sqlite.RunResult {
    return this.#use(() => this.#statement(sql).run(...parameters));
  }

  get<Row>(sql: string, ...parameters: unknown[]): Row | undefined {
    return this.#use(() => this.#statement(sql).get(...parameters) as Row | undefined);
  }

  all<Row>(sql: string, ...parameters: unknown[]): Row[] {
    return this.#use(() => this.#statement(sql).all(...parameters) as Row[]);
  }

  /** The parsed `record` column of each row. */
  records<Record>(sql: string, ...parameters: unknown[]): Record[] {
    return this.all<{ record: string }>(sql, ...parameters).map(({ record }) => JSON.parse(record));
  }

  /** All or nothing. Takes the write lock first, so that it cannot fail for want of it halfway. */
  write<Result>(work: () => Result): Result {
    if (this.fault) throw this.fault;
    return this.#use(({ transaction }) => transaction.immediate(work) as Result);
  }

  /** Sees the database as it was at one moment. */
  read<Result>(work: () => Result): Result {
    return this.#use(({ transaction }) => transaction.deferred(work) as Result);
  }

  /** Reads every page, and throws where one is damaged. */
  checkPages(): void {
    this.#use(({ sqlite }) => {
      if (sqlite.pragma('quick_check(1)', { simple: true }) !== 'ok')
        throw new Sqlite.SqliteError('database disk image is malformed', 'SQLITE_CORRUPT');
    });
  }

  /** From here on, a lock held by another process is an error at once. */
  stopWaitingForLocks(): void {
    this.execute('PRAGMA busy_timeout = 0');
  }

  /** For a process that stays. It writes the same few pages, and the binding's default would keep 16 MB of others. */
  keepCacheSmall(): void {
    this.execute(`PRAGMA cache_size = -${SMALL_CACHE_KIB}`);
  }

  /** Closes first: a second connection in one process would share the first's read-only view of the log. */
  reopen(open: () => Database): void {
    this.close();
    this.#connection = open().#connection;
  }

  /** For a bulk writer: each checkpoint waits for the disk twice, and most pages are written again before the next. */
  checkpointSeldom(): void {
    this.execute('PRAGMA wal_autocheckpoint = 4000');
  }

  close(): void {
    this.#connection.sqlite.close();
  }

  #statement(sql: string): Sqlite.Statement {
    const { sqlite, statements } = this.#connection;
    const statement = statements.get(sql) ?? sqlite.prepare(sql);
    statements.set(sql, statement);
    return statement;
  }

  #use<Result>(work: (connection: Connection) => Result): Result {
    try {
      return work(this.#connection);
    } catch (error) {
      if (!isUnavailable(error)) throw error;
      // A file that is read without its log can look damaged when it is not.
      if (this.fault) throw this.fault;
      if (isDamage(error) && !this.isReplaced) reportDamage(this.path);
      throw explain(this.path, error);
    }
  }
}

function inodeOf(path: string): number | undefined {
  return statSync(path, { throwIfNoEntry: false })?.ino;
}
