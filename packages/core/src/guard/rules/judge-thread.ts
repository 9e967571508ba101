import { once } from 'node:events';
import { Worker } from 'node:worker_threads';
import type { Case, Judgement } from './judge.ts';

const TIME_LIMIT_MS = 15_000;

/** Judges one action at a time in a worker, so that the proxy never waits for Cedar, the parser or the disk. */
export class JudgeThread {
  #worker: Worker | null = null;
  #queue: Promise<unknown> = Promise.resolve();

  start(): Worker {
    this.#worker ??= new Worker(new URL('./rules.worker.js', import.meta.url)).on('error', () => this.stop());
    return this.#worker;
  }

  stop(): void {
    this.#worker?.terminate();
    this.#worker = null;
  }

  judge(asked: Case): Promise<Judgement> {
    const answer = this.#queue.then(() => this.#ask(asked));
    this.#queue = answer.catch(() => {});
    return answer;
  }

  async #ask(asked: Case): Promise<Judgement> {
    const worker = this.start();
    worker.postMessage(asked);
    try {
      const [judgement] = await once(worker, 'message', { signal: AbortSignal.timeout(TIME_LIMIT_MS) });
      return judgement;
    } catch (error) {
      this.stop();
      throw error;
    }
  }
}
