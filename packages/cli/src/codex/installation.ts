import { execFile } from 'node:child_process';
import type { Detour } from './base-urls.ts';
import { findExecutable } from './executable.ts';
import { codexHomeOf } from './home.ts';

/** One Codex, as a run would start it, and where to keep what it tells us. */
export interface Installation {
  executable: string;
  env: NodeJS.ProcessEnv;
  cwd: string;
  home: string;
  /** Holds the machine-wide config files. */
  systemFolder: string;
  cacheFolder: string;
  detour?: Detour;
}

export interface Whereabouts {
  command: string;
  env: NodeJS.ProcessEnv;
  cwd: string;
  cacheFolder: string;
  /** Where Codex's machine-wide config is. Default: `/etc/codex`. */
  systemFolder?: string;
  detour?: Detour;
}

interface Output {
  stdout: string;
  stderr: string;
}

const QUERY_TIMEOUT_MS = 10_000;
const QUERY_OUTPUT_BYTES = 64 * 1024 * 1024;

export function findInstallation(whereabouts: Whereabouts): Installation {
  const { command, env, cwd, cacheFolder, detour, systemFolder = '/etc/codex' } = whereabouts;
  const executable = findExecutable(command, env, cwd);
  return { executable, env, cwd, home: codexHomeOf(env, cwd), systemFolder, cacheFolder, detour };
}

/** `null` where it does not print one. */
export async function versionOf(
  codex: Pick<Installation, 'executable' | 'env' | 'cwd'>,
): Promise<string | null> {
  const { stdout } = await query(codex, ['--version']);
  return /\d+\.\d+\.\d+\S*/.exec(stdout)?.[0] ?? null;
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
