import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { readTextIfPresent } from '@blackbox/core/home/files';
import { homeAt } from '@blackbox/core/home/paths';
import { UserError } from '@blackbox/core/model/errors';
import type { Receipt } from '@blackbox/core/model/run';
import {
  configOf,
  type Drill,
  runArgumentsOf,
  simulatorOptionsOf,
  transportsOf,
} from '@blackbox/simulator/drills/drill';
import { type Blackbox, missesOf } from '@blackbox/simulator/drills/judge';
import { unhurried } from '@blackbox/simulator/drills/lifelike';
import { startSimulator } from '@blackbox/simulator/server';
import { type InstalledCodex, type Surroundings, surroundings } from './codex.ts';
import type { Stage } from './stage.ts';

export interface Outcome {
  drill: Drill;
  receipt: Receipt;
  misses: string[];
}

const BLACKBOX = fileURLToPath(new URL('./blackbox.js', import.meta.url));
/** Ends a drill that goes wrong in a way that has no end of its own. */
const LONGEST_RUN = '2m';

/** Runs one drill as a user would, through `blackbox run`, and judges it. */
export async function perform(
  drill: Drill,
  stage: Stage,
  codex: InstalledCodex,
  signal: AbortSignal,
): Promise<Outcome> {
  signal.throwIfAborted();
  const root = join(stage.scratch, 'runs', drill.name);
  const config = configOf(drill);
  // Thresholds hold for a whole data folder, and would change what is said of the other drills.
  const home = config ? homeAt(join(root, 'records')) : stage.home;
  if (config) await stage.startRecorder(home, config);

  const simulator = await startSimulator(
    unhurried(drill.scenario()),
    simulatorOptionsOf(drill, transportsOf(drill)[0]),
  );
  try {
    const project = join('..', '..', drill.project ?? drill.name);
    const { cwd, env } = surroundings(root, { ...drill.codex, project, origin: simulator.origin });
    const place = { cwd, env: { ...env, BLACKBOX_HOME: home.folder } };
    const receiptFile = join(root, 'receipt.json');
    const flags = ['--label', drill.name, '--receipt', receiptFile, '--timeout', LONGEST_RUN];
    const sandbox = codex.sandboxProblem === null ? undefined : 'danger-full-access';

    const run = await blackbox(
      ['run', ...flags, ...runArgumentsOf(drill, sandbox)],
      place,
      signal,
      drill.stdin,
    );

    const written = readTextIfPresent(receiptFile);
    if (!written)
      throw new UserError(
        `The scenario ${drill.name} could not run.\n${run.stderr.replace(/^blackbox: /gm, '').trim()}`,
      );
    const receipt: Receipt = JSON.parse(written);
    const played = { exitCode: run.code, receipt, served: simulator.served };
    return { drill, receipt, misses: await missesOf(drill, played, (args) => blackbox(args, place, signal)) };
  } finally {
    await simulator.close();
  }
}

async function blackbox(
  args: string[],
  place: Surroundings,
  signal: AbortSignal,
  stdin?: Drill['stdin'],
): ReturnType<Blackbox> {
  signal.throwIfAborted();
  const child = spawn(process.execPath, [BLACKBOX, ...args], place);
  if (stdin !== 'open') child.stdin.end();
  // Not `spawn`'s own signal, which gives up on the child before that has ended its Codex.
  const stop = (): boolean => child.kill();
  signal.addEventListener('abort', stop);

  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, 'close'),
  ]);
  signal.removeEventListener('abort', stop);
  signal.throwIfAborted();
  return { code, stdout, stderr };
}
