import { accessSync, constants, statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { EXIT, UserError } from '@blackbox/core/model/errors';

/** What the system searches when `PATH` is not set. */
const DEFAULT_PATH = '/usr/bin:/bin';

/** The absolute path of the program that a shell would start for `command`. */
export function findExecutable(command: string, env: NodeJS.ProcessEnv, cwd: string): string {
  const isPath = command.includes('/');
  const folders = isPath ? [''] : (env.PATH ?? DEFAULT_PATH).split(delimiter);
  const candidates = folders.map((folder) => resolve(cwd, folder, command));

  const runnable = candidates.find((path) => isFile(path) && allows(path, constants.X_OK));
  if (runnable) return runnable;

  const present = candidates.find((path) => (isPath ? allows(path, constants.F_OK) : isFile(path)));
  if (present) {
    const remedy = isFile(present) ? 'Make it executable with chmod +x' : 'Name a program, not a folder';
    throw new UserError(`Cannot run ${present}. ${remedy}.`, EXIT.notRunnable);
  }
  const advice =
    isPath || command.includes('codex')
      ? 'Install Codex with `npm install -g @openai/codex`, or give its full path.'
      : 'Name Codex first: `blackbox run codex exec "…"`, or `blackbox run codex` for the TUI.';
  throw new UserError(`Cannot find "${command}"${isPath ? '' : ' on PATH'}. ${advice}`, EXIT.notFound);
}

function isFile(path: string): boolean {
  return allows(path, constants.F_OK) && statSync(path).isFile();
}

function allows(path: string, mode: number): boolean {
  try {
    accessSync(path, mode);
    return true;
  } catch {
    return false;
  }
}
