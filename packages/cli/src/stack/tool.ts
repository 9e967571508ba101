import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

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
  const child = spawn(command, args, { env, timeout, stdio: ['ignore', 'pipe', 'pipe'] });
  const lines: string[] = [];

  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input }).on('line', (line) => {
      if (line.trim() === '') return;
      lines.push(line.trim());
      onLine?.(line.trim());
    });
  }
  return new Promise((resolve) => {
    child.on('error', () => resolve({ outcome: 'missing', lines }));
    child.on('close', (code) => resolve({ outcome: code === 0 ? 'done' : 'failed', lines }));
  });
}

/** The line that says why something failed. */
export function complaintIn(lines: string[]): string {
  return lines.findLast((line) => /error|fail|denied/i.test(line)) ?? lines.at(-1) ?? 'It gave no reason.';
}
