import { Worker } from 'node:worker_threads';
import { WorkerThread } from '../system/worker-thread.ts';
import type { Answer, Question } from './reader.worker.ts';

const IDLE_MS = 30_000;

/** Reads the dashboard's views, one at a time and in a worker, so that the proxy never waits for them. */
export class Reader {
  readonly #thread: WorkerThread<Question, Answer>;
  #isClosed = false;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(databasePath: string) {
    const create = (): Worker =>
      new Worker(new URL('./reader.worker.js', import.meta.url), { workerData: databasePath });
    this.#thread = new WorkerThread(create, { idleMs: IDLE_MS });
  }

  /** `null` where the answer was no longer wanted when its turn came. */
  ask(question: Question, isWanted: () => boolean): Promise<Answer | null> {
    const answer = this.#queue.then(() =>
      isWanted() && !this.#isClosed ? this.#thread.ask(question) : null,
    );
    this.#queue = answer.catch(() => {});
    return answer;
  }

  /** Only the last connection to close folds the log into the database, so this one goes before the recorder's. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#queue;
    await this.#thread.stop();
  }
}
