import { type ChildProcess, spawn } from 'node:child_process';
import { constants } from 'node:os';
import { EXIT, messageOf, UserError } from '@blackbox/core/model/errors';

export interface Command {
  executable: string;
  args: string[];
  env: NodeJS.ProcessEnv;
  cwd?: string;
}

export interface Exit {
  code: number | null;
  /** The number of the signal that ended it. */
  signal: number | null;
}

export const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

/** Runs a command on this process's own terminal and pipes, unsupervised. Signals sent here reach it. */
export async function runUntouched({ executable, args, env }: Command): Promise<number> {
  const child = spawn(executable, args, { env, stdio: 'inherit' });
  for (const signal of STOP_SIGNALS) process.on(signal, () => child.kill(signal));
  return exitCodeOf(await exitOf(child));
}

export function exitOf(child: ChildProcess): Promise<Exit> {
  return new Promise((resolve, reject) => {
    child.on('exit', (code, signal) => resolve({ code, signal: signal && constants.signals[signal] }));
    child.on('error', (error) =>
      reject(new UserError(`Cannot run ${child.spawnfile}: ${messageOf(error)}.`, EXIT.notRunnable)),
    );
  });
}

/** As a shell reports it. */
export function exitCodeOf({ code, signal }: Exit): number {
  return code ?? 128 + (signal ?? 0);
}
