import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { plural } from '../model/format.ts';
import { type FileHistory, readSessionFile } from '../rollout/read-file.ts';
import type { FileThread } from '../rollout/thread.ts';
import type { Database } from '../store/database.ts';
import type { ImportJob, OnProgress } from './import.ts';
import type { SessionFile } from './listing.ts';
import { Merger, type ReadFile } from './merge.ts';
import { addReports, type ImportReport, NO_REPORT } from './report.ts';

// Each batch is one transaction: short, since the recorder's writes wait for it, and safe to interrupt.
// It can grow to twice this while another thread writes.
const BATCH = { files: 64, turns: 2000 };
const MOST_LINES_NAMED = 5;
const DEEPEST_TREE = 32;

/** Reads and stores a job's files until none is left. Other threads may be doing the same. */
export function takeFiles(database: Database, job: ImportJob, onProgress: OnProgress): ImportReport {
  const projects = new Map<string, string>();
  let report = NO_REPORT;
  database.checkpointSeldom();

  for (let batch = readBatch(job, projects); batch.length > 0; batch = readBatch(job, projects)) {
    const merger = new Merger(database, job.prices);
    Atomics.add(job.writers, 0, 1);
    try {
      database.write(() => {
        for (const file of batch) merger.merge(file);
      });
    } finally {
      Atomics.sub(job.writers, 0, 1);
    }
    const problems = batch.flatMap(({ file, history }) => problemsIn(file.path, history));
    report = addReports(report, { ...merger.report, files_read: batch.length, problems });
    onProgress(Math.min(Atomics.load(job.cursor, 0), job.files.length), job.files.length);
  }
  return report;
}

function readBatch(job: ImportJob, projects: Map<string, string>): ReadFile[] {
  const batch: ReadFile[] = [];
  for (let turns = 0; !isFull(job, batch.length, turns); ) {
    const file = job.files[Atomics.add(job.cursor, 0, 1)];
    if (!file) break;
    // No further than it reached when it was listed: the recorder had seen that much before any lock of ours held it up.
    const history = readSessionFile(file.path, file.size, null);
    const { cwd } = history.thread;
    if (cwd !== null && !projects.has(cwd)) projects.set(cwd, projectOf(cwd));

    const sessionId = sessionIdOf(history.thread, job.neighbours);
    batch.push({ file, history, sessionId, project: projects.get(cwd ?? '') ?? null });
    turns += history.turns.length;
  }
  return batch;
}

/** While another thread has the lock, reading on is better than SQLite's way of waiting, which is to sleep. */
function isFull({ writers }: ImportJob, files: number, turns: number): boolean {
  const stretch = Atomics.load(writers, 0) > 0 ? 2 : 1;
  return files >= stretch * BATCH.files || turns >= stretch * BATCH.turns;
}

/** An older Codex names only a subagent's parent, so the way to the root leads through other files. */
function sessionIdOf(thread: FileThread, files: SessionFile[]): string {
  let child = thread;
  for (let steps = 0; child.session_id === null && child.depth > 1 && steps < DEEPEST_TREE; steps += 1) {
    const file = files.find(({ path }) => basename(path).includes(`${child.parent_id}.`));
    if (!file) break;
    child = readSessionFile(file.path, file.size, null).thread;
  }
  return child.session_id ?? child.parent_id ?? child.id;
}

/** The root of its repository, which is what Codex reports on the wire. */
function projectOf(cwd: string): string {
  for (let folder = cwd; folder !== dirname(folder); folder = dirname(folder))
    if (existsSync(join(folder, '.git'))) return folder;
  return cwd;
}

function problemsIn(path: string, { damaged, isCut, fault }: FileHistory): string[] {
  const lines = isCut ? damaged.slice(0, -1) : damaged;
  const named = lines.slice(0, MOST_LINES_NAMED).join(', ') + (lines.length > MOST_LINES_NAMED ? ', …' : '');
  return [
    lines.length > 0 && `${path}: skipped ${plural(lines.length, 'damaged line')} (${named}).`,
    isCut && `${path}: line ${damaged.at(-1)}, the last, is cut. It is read once it is whole.`,
    fault !== null && `${path} could not be read to its end: ${fault}.`,
  ].filter((problem) => problem !== false);
}
