import { accessSync, constants, lstatSync, mkdirSync, rmSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { EXIT, messageOf, UserError } from '@blackbox/core/model/errors';
import type { Budget } from '@blackbox/core/model/run';
import type { CommandLine } from '../codex/command-line.ts';
import { resumeArguments } from '../codex/resume.ts';
import type { StdinPolicy } from './stdin.ts';

/** Durations are in milliseconds. */
export interface RunOptions {
  stdin: StdinPolicy;
  startTimeout: number;
  stallTimeout?: number;
  outageTimeout: number;
  timeout?: number;
  verify?: string;
  attempts: number;
  expect: string[];
  receipt?: string;
  report?: string;
  metricsFile?: string;
  label?: string;
  watch?: boolean;
  capture?: boolean;
  rules: string[];
  maxTokens?: number;
  maxCost?: number;
  maxTurns?: number;
}

export function budgetOf({ maxTokens, maxCost, maxTurns }: RunOptions): Budget {
  return { max_tokens: maxTokens, max_cost: maxCost, max_turns: maxTurns };
}

/** Refuses flags that cannot work together, before anything has been spent. */
export function checkOptions(options: RunOptions, commandLine: CommandLine, args: string[]): void {
  const hasChecks = options.verify !== undefined || options.expect.length > 0;
  if (options.verify?.trim() === '')
    refuse('--verify is empty, and an empty command always passes. Give it one.');
  if (hasChecks && commandLine.mode !== 'headless')
    refuse('--verify and --expect are for headless runs. Use `codex exec`.');
  if (options.attempts > 1 && !hasChecks)
    refuse('--attempts needs something to retry on. Add --verify or --expect.');
  if (options.stdin === 'close' && commandLine.mode === 'headless' && commandLine.prompt === 'stdin') {
    refuse('With --stdin close, Codex would get no prompt. Give one as an argument.');
  }

  try {
    if (options.attempts > 1) resumeArguments(args, 'SESSION');
  } catch (error) {
    refuse(`--attempts resumes the session. ${messageOf(error)}`);
  }
}

/** In `run npx codex …`, the overrides would go to the launcher, and not to Codex. */
export function refuseLauncher(command: string, [first]: string[]): void {
  if (command.includes('codex') || (first !== 'codex' && first !== '@openai/codex')) return;
  refuse(
    `\`run\` starts Codex itself, not through ${command}. Write \`blackbox run codex\`, or give Codex's path.`,
  );
}

/** Makes sure that a file can be written when the run ends, and that an earlier run's is not taken for this one's. */
export function prepareOutputFile(flag: string, path: string | undefined): void {
  if (path === undefined) return;
  if (path === '') refuse(`${flag} is empty. Give it the name of a file.`);
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) throw new Error('it is a folder');
    if (stats && !lstatSync(path).isFile()) return;
    mkdirSync(dirname(path), { recursive: true });
    accessSync(dirname(path), constants.W_OK);
    rmSync(path, { force: true });
  } catch (error) {
    refuse(`${flag} ${path} cannot be written: ${messageOf(error)}.`);
  }
}

function refuse(message: string): never {
  throw new UserError(message, EXIT.usage);
}
