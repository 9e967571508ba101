import { createHash } from 'node:crypto';
import { createReadStream, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { stripVTControlCharacters } from 'node:util';
import { type Finding, finding } from '@blackbox/core/model/finding';
import { plural } from '@blackbox/core/model/format';
import { programOf } from '@blackbox/core/privacy/program';
import { exitCodeOf } from './child.ts';
import type { Output } from './output.ts';
import type { Supervisor } from './supervisor.ts';

interface CheckOptions {
  verify?: string;
  expect: string[];
}

export interface Failure {
  finding: Finding;
  /** What Codex is told on the next attempt. It is never stored. */
  feedback: string;
}

const FEEDBACK_CHARACTERS = 6000;

/** What a run must achieve, apart from what Codex says of itself. Both kinds are judged in Codex's working folder. */
export class Checks {
  readonly #options: CheckOptions;
  readonly #project: string;
  readonly #before: (string | null)[];

  private constructor(options: CheckOptions, project: string, before: (string | null)[]) {
    this.#options = options;
    this.#project = project;
    this.#before = before;
  }

  /** Call before Codex starts. `null` where nothing is to be checked. */
  static async prepare(options: CheckOptions, project: string): Promise<Checks | null> {
    if (options.verify === undefined && options.expect.length === 0) return null;
    return new Checks(options, project, await fingerprints(options.expect, project));
  }

  async failures(attempt: number, supervisor: Supervisor, output: Output): Promise<Failure[]> {
    // Files first, so that the command cannot be what makes them.
    const missing = await this.#missingFiles();
    const failed = await this.#failedCommand(attempt, supervisor, output);
    return [failed, missing].filter((failure) => failure !== null);
  }

  async #missingFiles(): Promise<Failure | null> {
    const now = await fingerprints(this.#options.expect, this.#project);
    const unmet = this.#options.expect.flatMap((path, index) => {
      if (now[index] === null) return [{ path, problem: 'does not exist' }];
      return now[index] === this.#before[index] ? [{ path, problem: 'is unchanged' }] : [];
    });
    if (unmet.length === 0) return null;

    const summary = `The run had to create or change ${plural(unmet.length, 'file')}: ${unmet.map(({ path, problem }) => `${path} ${problem}`).join(', ')}.`;
    const evidence = { paths: unmet.map(({ path }) => path) };
    return {
      finding: finding('artifact_missing', { severity: 'stop', at: Date.now(), summary, evidence }),
      feedback: summary,
    };
  }

  async #failedCommand(attempt: number, supervisor: Supervisor, output: Output): Promise<Failure | null> {
    const { verify } = this.#options;
    if (verify === undefined || supervisor.stopped) return null;
    const tap = output.tapForCheck();
    const command = { executable: '/bin/sh', args: ['-c', verify], env: process.env, cwd: this.#project };
    const code = exitCodeOf(await supervisor.run(command, ['ignore', tap.stdio, tap.stdio]));
    const tail = stripVTControlCharacters(await tap.tail()).slice(-FEEDBACK_CHARACTERS);
    if (code === 0) return null;

    const program = programOf(verify);
    const summary = `The check${program ? ` \`${program}\`` : ''} exited ${code} after ${plural(attempt, 'attempt')}.`;
    const evidence = { program, exit_code: code, attempts: attempt };
    return {
      finding: finding('verification_failed', { severity: 'stop', at: Date.now(), summary, evidence }),
      feedback: `The check \`${verify}\` failed with exit code ${code}. The end of its output:\n\n${tail}`,
    };
  }
}

export function retryPrompt(failures: Failure[]): string {
  const feedback = failures.map((failure) => failure.feedback).join('\n\n');
  return `${feedback}\n\nThe task is not finished. Fix the cause, without weakening the check.\n`;
}

/** By content, since a file that is saved again as it was has not changed. `null` for one that is absent. */
function fingerprints(paths: string[], project: string): Promise<(string | null)[]> {
  return Promise.all(paths.map((path) => fingerprint(resolve(project, path)).catch(() => null)));
}

async function fingerprint(path: string): Promise<string> {
  const stats = statSync(path);
  if (!stats.isFile()) return `changed at ${stats.mtimeMs}`;
  const hash = createHash('sha256');
  await pipeline(createReadStream(path), hash);
  return hash.digest('hex');
}
