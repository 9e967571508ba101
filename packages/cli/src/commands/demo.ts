import { setMaxListeners } from 'node:events';
import { constants } from 'node:os';
import { EXIT, SIGNAL_BASE } from '@blackbox/core/model/errors';
import { plural } from '@blackbox/core/model/format';
import type { Group } from '@blackbox/simulator/drills/catalogue';
import type { Drill } from '@blackbox/simulator/drills/drill';
import pLimit from 'p-limit';
import { quote } from 'shell-quote';
import { examineCodex, type InstalledCodex } from '../demo/codex.ts';
import { showDashboard } from '../demo/dashboard.ts';
import { type Outcome, perform } from '../demo/perform.ts';
import { programmeOf } from '../demo/programme.ts';
import { drillJson, listText, outcomeJson, outcomeText } from '../demo/report.ts';
import { Stage } from '../demo/stage.ts';
import type { JsonOption } from '../options.ts';
import { colorsFor, print, printJson, say } from '../output/terminal.ts';

interface Options extends JsonOption {
  list?: boolean;
  keep?: string;
}

// A drill spends most of its time waiting for the model, so this many fit on two cores.
const AT_ONCE = 6;

export async function demo(names: string[], options: Options): Promise<void> {
  if (options.list) return list(programmeOf(names.length > 0 ? names : ['all']), options);

  const programme = programmeOf(names);
  const stop = stopSignal();
  const stage = new Stage(options.keep);
  try {
    const codex = await examineCodex(stage.scratch);
    await stage.startRecorder(stage.home);
    introduce(codex);
    const outcomes = await play(programme, (drill) => perform(drill, stage, codex, stop), options);
    conclude(outcomes, codex, options.keep === undefined ? null : stage.home.folder, options);
    if (process.stdin.isTTY && process.stdout.isTTY && !options.json) await showDashboard(stage.home, stop);
  } catch (error) {
    if (!stop.aborted) throw error;
    process.exitCode = SIGNAL_BASE + stop.reason;
  } finally {
    await stage.clear();
  }
}

function list(groups: Group[], { json }: Options): void {
  if (json) printJson({ schema: 1, scenarios: groups.flatMap(({ drills }) => drills.map(drillJson)) });
  else print(listText(groups, colorsFor(process.stdout)));
}

/** Aborted with the number of the signal, so that the demo can clear up before it exits. */
function stopSignal(): AbortSignal {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
    process.on(name, () => controller.abort(constants.signals[name]));
  return controller.signal;
}

function introduce({ executable, version, sandboxProblem }: InstalledCodex): void {
  say(`Running ${version ? `Codex ${version}` : executable} against a simulated model. No account is used.`);
  if (sandboxProblem === null) return;
  say(
    `Codex's sandbox does not work here: ${sandboxProblem}\n` +
      "The demo's commands are fixed and keep to its temporary folder, so they run without it.",
  );
}

/** Drills overlap, and are printed in order. */
async function play(
  programme: Group[],
  performOne: (drill: Drill) => Promise<Outcome>,
  { json }: Options,
): Promise<Outcome[]> {
  const limit = pLimit(AT_ONCE);
  const colors = colorsFor(process.stdout);
  const acts = programme.map(({ title, drills }) => ({
    title,
    pending: drills.map((drill) => limit(performOne, drill)),
  }));
  const everyDrill = acts.flatMap(({ pending }) => pending);
  const settled = Promise.allSettled(everyDrill);

  try {
    for (const { title, pending } of json ? [] : acts) {
      print(`\n${colors.underline(title)}`);
      for (const outcome of pending) print(outcomeText(await outcome, colors));
    }
    return await Promise.all(everyDrill);
  } finally {
    // No drill may still be at work when its folders are removed.
    await settled;
  }
}

function conclude(outcomes: Outcome[], codex: InstalledCodex, kept: string | null, { json }: Options): void {
  const missed = outcomes.filter(({ misses }) => misses.length > 0).map(({ drill }) => drill.name);
  if (missed.length > 0) process.exitCode = EXIT.failure;

  if (json) {
    printJson({
      schema: 1,
      passed: missed.length === 0,
      codex_version: codex.version,
      sandboxed: codex.sandboxProblem === null,
      data_folder: kept,
      scenarios: outcomes.map(outcomeJson),
    });
  } else {
    const score = `${outcomes.length - missed.length} of ${plural(outcomes.length, 'scenario')} went as expected.`;
    print(`\n${score}${missed.length > 0 ? ` Missed: ${missed.join(', ')}.` : ''}`);
  }
  if (kept) say(`The records are kept. Read them with: BLACKBOX_HOME=${quote([kept])} blackbox sessions`);
}
