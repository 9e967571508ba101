import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { saveAddress } from '@blackbox/core/home/address';
import {
  createHome,
  expandTilde,
  findHome,
  type Home,
  homeAt,
  PRIVATE_FILE,
  PRIVATE_FOLDER,
} from '@blackbox/core/home/paths';
import { codeOf, EXIT, messageOf, UserError } from '@blackbox/core/model/errors';
import { ANY_PORT, ensureRecorder, stopRunningRecorder } from '../stack/recorder.ts';

/** The demo's own folders and recorders. Nothing outside them is written. */
export class Stage {
  /** Holds the projects and Codex homes, and is removed at the end. */
  readonly scratch: string;
  /** The data folder that the drills share. */
  readonly home: Home;
  readonly #started: Home[] = [];

  constructor(keep: string | undefined) {
    const kept = keep === undefined ? null : folderToKeep(keep);
    this.scratch = realpathSync(mkdtempSync(join(tmpdir(), 'blackbox-demo-')));
    this.home = homeAt(kept ?? join(this.scratch, 'records'));
  }

  /** On ports that the system picks: the usual ones are left to the user's own recorder. */
  async startRecorder(home: Home, config?: string): Promise<void> {
    createHome(home);
    if (config) writeFileSync(home.config, config, { mode: PRIVATE_FILE });
    saveAddress(home, {
      ports: { proxy: ANY_PORT, api: ANY_PORT },
      fixed: { proxy: false, api: false },
      resident: false,
    });
    this.#started.push(home);
    await ensureRecorder(home, {});
  }

  async clear(): Promise<void> {
    await Promise.all(this.#started.map((home) => stopRunningRecorder(home, true)));
    rmSync(this.scratch, { recursive: true, force: true, maxRetries: 5 });
  }
}

function folderToKeep(typed: string): string {
  const refuse = (problem: string): never => {
    throw new UserError(`--keep "${typed}" ${problem}. Name a new or empty folder.`, EXIT.usage);
  };
  const folder = resolve(expandTilde(typed));

  if (typed.trim() === '') refuse('names no folder');
  if (folder === findHome().folder) refuse('is the data folder for your real records');
  try {
    mkdirSync(folder, { recursive: true, mode: PRIVATE_FOLDER });
  } catch (error) {
    refuse(codeOf(error) === 'EEXIST' ? 'is a file' : `cannot be made (${messageOf(error)})`);
  }
  if (readdirSync(folder).length > 0) refuse('is not empty');
  return folder;
}
