import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { codeOf, messageOf, UserError } from '../model/errors.ts';

const UNAVAILABLE =
  /^(SQLITE_(BUSY|LOCKED|FULL|IOERR|READONLY|CANTOPEN|CORRUPT|NOTADB|NOMEM|PROTOCOL)|E(ROFS|ACCES|PERM|NOSPC|DQUOT)$)/;

/** The database cannot be used now, whatever is asked of it. */
export function isUnavailable(error: unknown): boolean {
  return UNAVAILABLE.test(codeOf(error) ?? '');
}

export function isDamage(error: unknown): boolean {
  return /^SQLITE_(CORRUPT|NOTADB)/.test(codeOf(error) ?? '');
}

/** An error of SQLite or of the system as one for the user. It keeps its code, and the original as its cause. */
export function explain(path: string, error: unknown): UserError {
  if (error instanceof UserError) return error;
  if (/bindings file|NODE_MODULE_VERSION|better_sqlite3\.node/.test(messageOf(error))) {
    return new UserError(
      `SQLite's native binding is missing, or was built for another Node than ${process.version}. ` +
        `Run \`npm run install --prefix ${sqliteFolder()}\`.`,
    );
  }
  const failure = new UserError(`Cannot use ${path}: ${reasonOf(error)}. ${remedyFor(error)}`);
  return Object.assign(failure, { code: codeOf(error), cause: error });
}

/** Without the code and the path that Node puts around a system error. */
export function reasonOf(error: unknown): string {
  const original = error instanceof UserError ? (error.cause ?? error) : error;
  return messageOf(original).replace(/^E[A-Z]+: ([^,]+),.*/s, '$1');
}

function remedyFor(error: unknown): string {
  if (isDamage(error))
    return 'The recorder sets a damaged file aside and starts a new one: run `blackbox up`, then try again.';
  if (/BUSY|LOCKED/.test(codeOf(error) ?? '')) return 'Close the program that holds it, and try again.';
  return 'Check that you can write to its folder and that the disk has room, or set BLACKBOX_HOME to another folder.';
}

/** As a shell reads it. `npm rebuild` would build nothing there, since the package is a bundled dependency. */
function sqliteFolder(): string {
  const folder = dirname(createRequire(import.meta.url).resolve('better-sqlite3/package.json'));
  return /^[\w@./-]+$/.test(folder) ? folder : `'${folder.replaceAll("'", "'\\''")}'`;
}
