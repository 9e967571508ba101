import { chmodSync, mkdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { messageOf, UserError } from '../model/errors.ts';

export const PRIVATE_FILE = 0o600;
export const PRIVATE_FOLDER = 0o700;
export const OPEN_TO_OTHERS = 0o077;
// The mark of a folder that all users share, such as the one for temporary files.
const STICKY_BIT = 0o1000;

/** The data folder and what it holds. */
export interface Home {
  folder: string;
  config: string;
  database: string;
  token: string;
  log: string;
  lock: string;
  /** There while the recorder cannot write its database. */
  stuck: string;
  /** Where the recorder listens, or last did. */
  address: string;
  /** What `up --desktop` remembers. */
  desktop: string;
  /** Signs the audit log. */
  auditKey: string;
  /** The audit log's last link. */
  auditSeal: string;
  cache: string;
  /** What `run --capture` keeps. */
  captures: string;
  /** What Compose and the containers read. */
  stack: string;
}

export function findHome(env: NodeJS.ProcessEnv = process.env): Home {
  const chosen = expandTilde(env.BLACKBOX_HOME ?? '');
  return homeAt(chosen ? resolve(chosen) : envPaths('codex-blackbox', { suffix: '' }).data);
}

/** Config, unit and `.env` files leave a leading tilde as it was typed. */
export function expandTilde(path: string): string {
  return path.replace(/^~(?=\/|$)/, homedir());
}

export function homeAt(folder: string): Home {
  return {
    folder,
    config: join(folder, 'config.toml'),
    database: join(folder, 'blackbox.db'),
    token: join(folder, 'token'),
    log: join(folder, 'recorder.log'),
    lock: join(folder, 'recorder.lock'),
    stuck: join(folder, 'recorder.stuck'),
    address: join(folder, 'recorder.json'),
    desktop: join(folder, 'desktop.json'),
    auditKey: join(folder, 'audit.key'),
    auditSeal: join(folder, 'audit.seal'),
    cache: join(folder, 'cache'),
    captures: join(folder, 'captures'),
    stack: join(folder, 'stack'),
  };
}

export function createHome({ folder }: Home): void {
  try {
    mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
    const { mode } = statSync(folder);
    if (mode & STICKY_BIT) throw new Error('it is shared with other users');
    if (mode & OPEN_TO_OTHERS) chmodSync(folder, PRIVATE_FOLDER);
  } catch (error) {
    throw unwritable({ folder }, error);
  }
}

export function unwritable({ folder }: Pick<Home, 'folder'>, error: unknown): UserError {
  return new UserError(
    `Cannot use ${folder} as the data folder (${messageOf(error)}). Set BLACKBOX_HOME to a folder of your own, with room.`,
  );
}
