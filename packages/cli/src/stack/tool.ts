import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { codeOf } from '@blackbox/core/model/errors';

export interface ToolOptions {
  env?: NodeJS.ProcessEnv;
  timeout?: number;
  onLine?(line: string): void;
}

export interface ToolResult {
  outcome: 'done' | 'failed' | 'missing';
  /** Of stdout and stderr together, blank ones left out. */
  lines: string[];
}

/** For a question that a working Docker answers at once. */
export const QUICKLY = { timeout: 15_000 };

/** Runs one of Docker's command-line tools to its end. */
export function runTool([command = '', ...args]: string[], options: ToolOptions = {}): Promise<ToolResult> {
  const { env, timeout, onLine } = options;
  // Spawn's own timer would hold the process open after a command that was not found.
  const signal = timeout === undefined ? undefined : AbortSignal.timeout(timeout);
  const child = spawn(command, args, { env, signal, stdio: ['ignore', 'pipe', 'pipe'] });
  const lines: string[] = [];

  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input }).on('line', (line) => {
      if (line.trim() === '') return;
      lines.push(line.trim());
      onLine?.(line.trim());
    });
  }
  return new Promise((resolve) => {
    child.on('error', (error) =>
      resolve({ outcome: codeOf(error) === 'ENOENT' ? 'missing' : 'failed', lines }),
    );
    child.on('close', (code) => resolve({ outcome: code === 0 ? 'done' : 'failed', lines }));
  });
}

/** The line that says why something failed. */
export function complaintIn(lines: string[]): string {
  return lines.findLast((line) => /error|fail|denied/i.test(line)) ?? lines.at(-1) ?? 'It gave no reason.';
}
