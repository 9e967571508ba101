import { Worker } from 'node:worker_threads';
import { WorkerThread } from '../../system/worker-thread.ts';
import type { Case, Judgement } from './judge.ts';

const TIME_LIMIT_MS = 15_000;

/** Judges one action at a time in a worker, so that the proxy never waits for Cedar, the parser or the disk. */
export class JudgeThread {
  readonly #thread = new WorkerThread<Case, Judgement>(
    () => new Worker(new URL('./rules.worker.js', import.meta.url)),
    { patienceMs: TIME_LIMIT_MS },
  );
  #queue: Promise<unknown> = Promise.resolve();

  start(): void {
    this.#thread.start();
  }

  stop(): void {
    this.#thread.stop();
  }

  judge(asked: Case): Promise<Judgement> {
    const answer = this.#queue.then(() => this.#thread.ask(asked));
    this.#queue = answer.catch(() => {});
    return answer;
  }
}
