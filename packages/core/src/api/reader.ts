import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Answer, Question } from './reader.worker.ts';

const IDLE_MS = 30_000;

/** Reads the dashboard's views, one at a time and in a worker, so that the proxy never waits for them. */
export class Reader {
  readonly #databasePath: string;
  #worker: Worker | null = null;
  #idle: NodeJS.Timeout | undefined;
  #isClosed = false;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(databasePath: string) {
    this.#databasePath = databasePath;
  }

  /** `null` where the answer was no longer wanted when its turn came. */
  ask(question: Question, isWanted: () => boolean): Promise<Answer | null> {
    const answer = this.#queue.then(() => (isWanted() && !this.#isClosed ? this.#askWorker(question) : null));
    this.#queue = answer.catch(() => {});
    return answer;
  }

  /** Only the last connection to close folds the log into the database, so this one goes before the recorder's. */
  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#queue;
    await this.#retire();
  }

  async #askWorker(question: Question): Promise<Answer> {
    clearTimeout(this.#idle);
    this.#worker ??= new Worker(new URL('./reader.worker.js', import.meta.url), {
      workerData: this.#databasePath,
    });
    this.#worker.postMessage(question);
    try {
      const [answer] = await once(this.#worker, 'message');
      this.#idle = setTimeout(() => this.#retire(), IDLE_MS);
      return answer;
    } catch (error) {
      this.#retire();
      throw error;
    }
  }

  async #retire(): Promise<void> {
    const worker = this.#worker;
    this.#worker = null;
    await worker?.terminate();
  }
}
