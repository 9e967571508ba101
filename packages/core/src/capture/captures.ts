import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { plural } from '../model/format.ts';
import type { Turn } from '../model/turn.ts';
import { upstreamHeaders } from '../proxy/headers.ts';
import type { Exchange } from '../proxy/witness.ts';
import type { LiveConfig } from '../recorder/live-config.ts';
import { describeFault, log } from '../recorder/log.ts';
import type { LiveRun } from '../runs/live-run.ts';
import { WorkerThread } from '../system/worker-thread.ts';
import { LARGEST_INSPECTED_REQUEST } from '../wire/limits.ts';
import type { Order } from './capture.worker.ts';
import { countPairs } from './folder.ts';
import { Pair } from './pair.ts';

const DEFAULT_LIMITS = { max_pair: 20e6, max_total: 2e9 };
const LARGEST_BACKLOG = 2 * LARGEST_INSPECTED_REQUEST;
const LONGEST_WAIT_MS = 10_000;
const TOO_SLOW = 'Some turns were not written in time: they came faster than they could be masked and saved.';

/** `run --capture`. A worker decodes, masks and writes. It lives only while a run is being captured. */
export class Captures {
  readonly #folder: string;
  readonly #config: LiveConfig;
  readonly #runIds = new Set<string>();
  /** It answers each order with its problem, if there was one. */
  readonly #scribe: WorkerThread<Order, string | null>;
  #lastWrite: Promise<void> = Promise.resolve();
  #backlog = 0;

  constructor(folder: string, config: LiveConfig) {
    this.#folder = folder;
    this.#config = config;
    this.#scribe = new WorkerThread(
      () => new Worker(new URL('./capture.worker.js', import.meta.url), { workerData: folder }),
    );
  }

  open(run: LiveRun, turn: Turn, exchange: Exchange): Pair {
    const sent = { url: exchange.url.href, requestHeaders: upstreamHeaders(exchange.headers, exchange) };
    this.#runIds.add(run.id);
    return new Pair(turn, (part, size) => {
      // A response is let through: its size is bounded, and the worker awaits it.
      if (part.side === 'request' && this.#backlog > LARGEST_BACKLOG) return complain(run, TOO_SLOW);
      const limits = { ...DEFAULT_LIMITS, ...this.#config.current.capture };
      this.#write(run, { ...sent, runId: run.id, turn, part, limits }, size);
    });
  }

  /** Call it once a run's turns are closed. It counts the files themselves, so those of an earlier recorder too. */
  async finish(run: LiveRun | null): Promise<void> {
    if (!run?.record.capture) return;
    if (!(await this.drain())) complain(run, TOO_SLOW);
    this.#runIds.delete(run.id);
    if (this.#runIds.size === 0 && !this.#scribe.isBusy) this.#scribe.stop();

    const folder = join(this.#folder, run.id);
    const counts = countPairs(folder);
    const missing = Math.max(0, run.record.work.totals.turns - counts.pairs);
    const problems = run.record.capture_problems ?? [];
    const unexplained = `${plural(missing, 'turn')} had no whole pair at the end, as after a restart of the recorder.`;
    const isExplained = missing === 0 || problems.length > 0;
    run.record.captured = { folder, ...counts, missing, problems: isExplained ? problems : [unexplained] };
  }

  /** Answers whether all that was handed over got written in time. */
  drain(): Promise<boolean> {
    const written = this.#lastWrite.then(() => true);
    return Promise.race([written, sleep(LONGEST_WAIT_MS, false, { ref: false })]);
  }

  #write(run: LiveRun, order: Order, size: number): void {
    const { part } = order;
    const transferred = part.side === 'request' && part.bytes ? [part.bytes.buffer] : [];
    this.#backlog += size;
    this.#lastWrite = this.#scribe
      .ask(order, transferred)
      .catch(failure)
      .then((problem) => {
        this.#backlog -= size;
        if (problem !== null) complain(run, problem);
      });
  }
}

function failure(error: unknown): string {
  log(`Capture failed: ${describeFault(error)}`);
  return "Some turns were lost. The recorder's log says why.";
}

function complain(run: LiveRun, problem: string): void {
  log(`Capture of run ${run.id}: ${problem}`);
  run.noteCaptureProblem(problem);
}
