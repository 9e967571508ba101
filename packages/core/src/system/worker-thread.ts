import { parentPort, type TransferListItem, type Worker } from 'node:worker_threads';

interface Limits {
  /** It is stopped after this long with nothing to answer. */
  idleMs?: number;
  /** It is stopped where an answer is still owed this long after the last question. */
  patienceMs?: number;
}

interface Asker<Answer> {
  resolve(answer: Answer): void;
  reject(error: unknown): void;
}

/** A worker that answers each message with one, in order. It starts when it is needed, and again after a stop or a fault. */
export class WorkerThread<Question, Answer> {
  readonly #create: () => Worker;
  readonly #limits: Limits;
  #running: { worker: Worker; askers: Asker<Answer>[] } | null = null;
  #timer: NodeJS.Timeout | undefined;

  constructor(create: () => Worker, limits: Limits = {}) {
    this.#create = create;
    this.#limits = limits;
  }

  get isBusy(): boolean {
    return this.#running !== null && this.#running.askers.length > 0;
  }

  /** Ahead of the first question, where that should not wait for the worker to load. */
  start(): void {
    if (this.#running) return;
    const running = { worker: this.#create(), askers: [] as Asker<Answer>[] };
    this.#running = running;

    running.worker.on('message', (answer: Answer) => {
      if (this.#running !== running) return;
      running.askers.shift()?.resolve(answer);
      if (!this.isBusy) this.#stopAfter(this.#limits.idleMs);
    });
    running.worker.on('error', (error) => {
      if (this.#running === running) this.stop(error);
    });
  }

  /** Rejects where the worker fails, or is stopped, before it answers. */
  ask(question: Question, transferred: TransferListItem[] = []): Promise<Answer> {
    return new Promise((resolve, reject) => {
      this.start();
      this.#running?.worker.postMessage(question, transferred);
      this.#running?.askers.push({ resolve, reject });
      this.#stopAfter(this.#limits.patienceMs);
    });
  }

  async stop(reason: unknown = new Error('The worker was stopped before it answered.')): Promise<void> {
    const running = this.#running;
    this.#running = null;
    clearTimeout(this.#timer);
    for (const { reject } of running?.askers ?? []) reject(reason);
    await running?.worker.terminate();
  }

  #stopAfter(delayMs: number | undefined): void {
    clearTimeout(this.#timer);
    if (delayMs !== undefined) this.#timer = setTimeout(() => this.stop(), delayMs);
  }
}

/** The worker's side, where an answer may have to wait for something. */
export function answerInOrder<Question>(answer: (question: Question) => Promise<unknown>): void {
  let answered = Promise.resolve();
  parentPort?.on('message', (question: Question) => {
    answered = answered.then(async () => parentPort?.postMessage(await answer(question)));
  });
}
