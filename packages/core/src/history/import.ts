import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { sumOf } from '../model/lists.ts';
import type { Prices } from '../model/prices.ts';
import type { Database } from '../store/database.ts';
import { fileStamps } from '../store/imports.ts';
import type { Listing, SessionFile } from './listing.ts';
import { addReports, type ImportReport, NO_REPORT } from './report.ts';

/** Files to import, shared among threads. */
export interface ImportJob {
  databasePath: string;
  prices: Prices;
  files: SessionFile[];
  /** All that were listed, changed or not. */
  neighbours: SessionFile[];
  /** In shared memory: the index of the next file to take. */
  cursor: Int32Array;
  /** In shared memory: how many threads are storing a batch. */
  writers: Int32Array;
}

export type OnProgress = (done: number, all: number) => void;

// A thread takes about as long to start as this much takes to read.
const BYTES_FOR_A_WORKER = 48 * 1024 * 1024;
const MOST_WORKERS = 3;

/** Imports the files that are new or have changed. Where none has, it loads no reader and writes nothing. */
export async function importFiles(
  database: Database,
  listing: Listing,
  prices: () => Promise<Prices>,
  onProgress: OnProgress,
): Promise<ImportReport> {
  const stamps = fileStamps(database);
  const files = listing.files.filter(({ path, stamp }) => stamps.get(path) !== stamp);
  const listed = { ...NO_REPORT, files: listing.files.length, problems: listing.problems };
  if (files.length === 0) return listed;

  const job: ImportJob = {
    databasePath: database.path,
    prices: await prices(),
    files,
    neighbours: listing.files,
    cursor: sharedCounter(),
    writers: sharedCounter(),
  };
  const helpers = Array.from({ length: workersFor(files) }, () => inWorker(job));
  const here = import('./take-files.ts').then(({ takeFiles }) => takeFiles(database, job, onProgress));
  return (await Promise.all([here, ...helpers])).reduce(addReports, listed);
}

function sharedCounter(): Int32Array {
  return new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
}

function workersFor(files: SessionFile[]): number {
  const bytes = sumOf(files, ({ size }) => size);
  return Math.min(
    Math.floor(bytes / BYTES_FOR_A_WORKER),
    files.length - 1,
    availableParallelism() - 1,
    MOST_WORKERS,
  );
}

async function inWorker(job: ImportJob): Promise<ImportReport> {
  const worker = new Worker(new URL('./import.worker.js', import.meta.url), { workerData: job });
  const [report] = await once(worker, 'message');
  return report;
}
