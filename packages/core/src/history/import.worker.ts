import { parentPort, workerData } from 'node:worker_threads';
import { openDatabase } from '../store/database.ts';
import type { ImportJob } from './import.ts';
import { takeFiles } from './take-files.ts';

// It writes for itself: handing every turn to the main thread would cost as much as reading it.
const job: ImportJob = workerData;
const database = openDatabase(job.databasePath);
const report = takeFiles(database, job, () => {});
database.close();
parentPort?.postMessage(report);
