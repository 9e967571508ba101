import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Answer, Question } from './reader.worker.ts';

const IDLE_MS = 30_000;

/** Reads the dashboard's views, one at a time and in a worker, so that the proxy never waits for them. */
export class Reader {
  readonly #databasePath: string;
  #worker: Worker | null = null;
  #idle: NodeJS.Timeout | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(databasePath: string) {
    this.#databasePath = databasePath;
  }

  /** `null` where the answer was no longer wanted when its turn came. */
  ask(question: Question, isWanted: () => boolean): Promise<Answer | null> {
    const answer = this.#queue.then(() => (isWanted() ? this.#askWorker(question) : null));
    this.#queue = answer.catch(() => {});
    return answer;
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

  #retire(): void {
    this.#worker?.terminate();
    this.#worker = null;
  }
}
