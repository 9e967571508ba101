import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

export function codexHomeOf(env: NodeJS.ProcessEnv, cwd: string): string {
  return resolve(cwd, env.CODEX_HOME || join(env.HOME || homedir(), '.codex'));
}
