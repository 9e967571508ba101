import { setTimeout as sleep } from 'node:timers/promises';
import { type ProcessId, RUN_VARIABLE } from '../model/run.ts';
import {
  hasInEnvironment,
  isAlive,
  listProcesses,
  type ProcessEntry,
  signalProcess,
} from '../system/processes.ts';

const GRACE_MS = 3000;
const POLL_MS = 20;
const MOST_KILL_ROUNDS = 50;

/**
 * Ends all that a run has started, and answers how many processes that was. Codex's tools run in sessions
 * of their own, so no signal to a group would reach them: note them, ask Codex to stop, then kill survivors.
 */
export async function endTree(
  runId: string,
  roots: ProcessId[],
  signal: NodeJS.Signals = 'SIGTERM',
): Promise<number> {
  const noted = treeOf(runId, roots);
  const tops = noted.filter(({ parent }) => !noted.some(({ pid }) => pid === parent));
  for (const top of tops) {
    signalProcess(top, signal);
    // A stopped process would not hear the first.
    signalProcess(top, 'SIGCONT');
  }

  const deadline = performance.now() + GRACE_MS;
  while (tops.some(isAlive) && performance.now() < deadline) await sleep(POLL_MS);

  // A survivor may be starting others even now.
  let survivors = treeOf(runId, noted);
  for (let round = 0; survivors.length > 0 && round < MOST_KILL_ROUNDS; round += 1) {
    for (const survivor of survivors) signalProcess(survivor, 'SIGKILL');
    await sleep(POLL_MS);
    survivors = treeOf(runId, survivors);
  }
  return noted.length;
}

function treeOf(runId: string, roots: ProcessId[]): ProcessEntry[] {
  const all = listProcesses().filter(({ pid }) => pid !== process.pid);
  const isRoot = ({ pid, started }: ProcessEntry): boolean =>
    roots.some((root) => root.pid === pid && root.started === started) ||
    hasInEnvironment(pid, `${RUN_VARIABLE}=${runId}`);

  const tree = new Set(all.filter(isRoot));
  for (const member of tree) {
    for (const entry of all) if (entry.parent === member.pid) tree.add(entry);
  }
  return [...tree];
}
