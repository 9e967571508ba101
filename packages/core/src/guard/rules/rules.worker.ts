import { parentPort } from 'node:worker_threads';
import { type Case, judge } from './judge.ts';

// A fault ends this worker, as it must: Cedar's memory is not to be trusted after one.
parentPort?.on('message', (asked: Case) => parentPort?.postMessage(judge(asked)));
