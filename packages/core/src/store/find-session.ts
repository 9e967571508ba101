import { dirname } from 'node:path';
import { EXIT, UserError } from '../model/errors.ts';
import type { Database } from './database.ts';
import { loadSession, type Session } from './sessions.ts';

/** `wanted` is an id, a unique prefix or `last`, which prefers the project that `cwd` is in. */
export function findSession(database: Database, wanted: string, cwd: string): Session | null {
  const id = wanted === 'last' ? lastSessionId(database, cwd) : idWithPrefix(database, wanted.trim());
  return id === null ? null : loadSession(database, id);
}

/** The shortest prefix of at least 13 characters that names only this session. Ids begin with a time. */
export function shortSessionId(database: Database, id: string): string {
  const length = [13, 18, 23].find(
    (candidate) => idsWithPrefix(database, id.slice(0, candidate)).length <= 1,
  );
  return id.slice(0, length);
}

function lastSessionId(database: Database, cwd: string): string | null {
  const inProject = 'SELECT id FROM sessions WHERE visible AND project = ? ORDER BY last_at DESC LIMIT 1';
  for (let folder = cwd; folder !== dirname(folder); folder = dirname(folder)) {
    const row = database.get<{ id: string }>(inProject, folder);
    if (row) return row.id;
  }
  return (
    database.get<{ id: string }>('SELECT id FROM sessions WHERE visible ORDER BY last_at DESC LIMIT 1')?.id ??
    null
  );
}

function idWithPrefix(database: Database, prefix: string): string {
  if (prefix === '')
    throw new UserError('The session is empty. Give an id, the start of one, or `last`.', EXIT.usage);
  const exactCase = idsWithPrefix(database, prefix);
  const ids = exactCase.length > 0 ? exactCase : idsWithPrefix(database, prefix.toLowerCase());
  const [first] = ids;
  if (first !== undefined && (ids.length === 1 || first === prefix)) return first;

  const problem = first
    ? `"${prefix}" fits several sessions, among them ${ids.join(', ')}`
    : `No session's id starts with "${prefix}"`;
  throw new UserError(`${problem}. \`blackbox sessions\` lists them.`, EXIT.usage);
}

function idsWithPrefix(database: Database, prefix: string): string[] {
  const sql = 'SELECT id FROM sessions WHERE id >= ? AND id < ? AND (visible OR id = ?) ORDER BY id LIMIT 3';
  return database.all<{ id: string }>(sql, prefix, `${prefix}\u{10ffff}`, prefix).map(({ id }) => id);
}
