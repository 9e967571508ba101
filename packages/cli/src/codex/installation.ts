import { execFile } from 'node:child_process';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';

/** One Codex, as a run would start it, and where to keep what it tells us. */
export interface Installation {
  executable: string;
  env: NodeJS.ProcessEnv;
  cwd: string;
  home: string;
  /** Holds the machine-wide config files. */
  systemFolder: string;
  cacheFolder: string;
}

export interface Output {
  stdout: string;
  stderr: string;
}

const QUERY_TIMEOUT_MS = 10_000;
const QUERY_OUTPUT_BYTES = 64 * 1024 * 1024;

export function codexHomeOf(env: NodeJS.ProcessEnv, cwd: string): string {
  return resolve(cwd, env.CODEX_HOME || join(env.HOME || homedir(), '.codex'));
}

/** Runs a subcommand that only prints. A failure shows as output that lacks the answer. */
export function query(
  { executable, env, cwd }: Pick<Installation, 'executable' | 'env' | 'cwd'>,
  args: string[],
): Promise<Output> {
  const options = { env, cwd, timeout: QUERY_TIMEOUT_MS, maxBuffer: QUERY_OUTPUT_BYTES };
  return new Promise((finish) => {
    const child = execFile(executable, args, options, (_error, stdout, stderr) => finish({ stdout, stderr }));
    child.stdin?.end();
  });
}
