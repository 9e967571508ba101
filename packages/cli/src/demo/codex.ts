import { delimiter, dirname, join } from 'node:path';
import { UserError } from '@blackbox/core/model/errors';
import { prepareScratchCodex, type ScratchOptions } from '@blackbox/simulator/scratch-codex';
import { startSimulator } from '@blackbox/simulator/server';
import { story } from '@blackbox/simulator/story';
import { findExecutable } from '../codex/executable.ts';
import { query } from '../codex/installation.ts';

/** The user's Codex, as it behaves in the demo's folders. */
export interface InstalledCodex {
  executable: string;
  version: string | null;
  /** Why its sandbox cannot run a command here. `null` where it can, or where Codex does not say. */
  sandboxProblem: string | null;
}

export interface Surroundings {
  cwd: string;
  env: NodeJS.ProcessEnv;
}

export async function examineCodex(scratch: string): Promise<InstalledCodex> {
  const executable = findExecutable('codex', process.env, process.cwd());
  const simulator = await startSimulator(story([]));
  try {
    const codex = { executable, ...surroundings(join(scratch, 'probe'), { origin: simulator.origin }) };
    const [version, sandbox] = await Promise.all([
      query(codex, ['--version']),
      query(codex, ['sandbox', '--', 'echo', 'confined']),
    ]);
    const complaint = sandbox.stderr.trim().split('\n').at(-1) || null;
    return {
      executable,
      version: /\d+\.\d+\.\d+\S*/.exec(version.stdout)?.[0] ?? null,
      sandboxProblem: sandbox.stdout.includes('confined') ? null : complaint,
    };
  } finally {
    await simulator.close();
  }
}

/** A project and a Codex home under `root`. Of the user's environment only `PATH` is passed on, so no key is. */
export function surroundings(root: string, options: ScratchOptions): Surroundings {
  requireGit();
  // A machine-wide config could otherwise choose a provider that is not the simulator.
  const provider = options.provider === 'custom' ? '' : 'model_provider = "openai"\n';
  const { project, env } = prepareScratchCodex(root, {
    ...options,
    settings: provider + (options.settings ?? ''),
  });

  const codexFolder = dirname(findExecutable('codex', process.env, process.cwd()));
  const PATH = [codexFolder, process.env.PATH, dirname(process.execPath)].join(delimiter);
  return { cwd: project, env: { ...env, PATH } };
}

function requireGit(): void {
  try {
    findExecutable('git', process.env, process.cwd());
  } catch {
    throw new UserError('The demo makes small git repositories, and "git" is not on PATH. Install git.');
  }
}
