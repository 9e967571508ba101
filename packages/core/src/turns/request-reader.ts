import { setImmediate as nextTurnOfLoop } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { type KeyedHash, keyedHash } from '../privacy/keyed-hash.ts';
import { LARGEST_INSPECTED_REQUEST } from '../wire/limits.ts';
import { type RequestFacts, readRequest } from '../wire/request.ts';

// Reading takes about a millisecond a megabyte, during which every other stream would wait.
const LARGEST_READ_IN_PLACE = 1024 * 1024;
const LARGEST_BACKLOG = 4 * LARGEST_INSPECTED_REQUEST;
const WORKER_IDLE_MS = 60_000;

interface ReadingWorker {
  thread: Worker;
  idle: NodeJS.Timeout;
  /** It answers in the order asked. */
  waiting: ((facts: RequestFacts | null) => void)[];
}

/** Reads requests after they have been forwarded: small ones in place, large and compressed ones in a worker. */
export class RequestReader {
  readonly hash: KeyedHash;
  readonly #token: string;
  #worker: ReadingWorker | null = null;
  #backlog = 0;

  constructor(token: string) {
    this.#token = token;
    this.hash = keyedHash(token);
  }

  /** `null` where the request cannot be read. */
  async read(chunks: Buffer[], encoding: string | null): Promise<RequestFacts | null> {
    await nextTurnOfLoop();
    const size = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
    if (size > LARGEST_INSPECTED_REQUEST || this.#backlog > LARGEST_BACKLOG) return null;
    if (size <= LARGEST_READ_IN_PLACE && encoding === null) {
      return readRequest(
        chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks),
        null,
        this.hash,
      );
    }

    this.#backlog += size;
    const facts = await this.#readInWorker(chunks, size, encoding);
    this.#backlog -= size;
    return facts;
  }

  #readInWorker(chunks: Buffer[], size: number, encoding: string | null): Promise<RequestFacts | null> {
    // Memory of its own, outside Node's shared pool, can be handed over without another copy.
    const body = Buffer.allocUnsafeSlow(size);
    chunks.reduce((offset, chunk) => offset + chunk.copy(body, offset), 0);

    const { thread, idle, waiting } = this.#worker ?? this.#startWorker();
    idle.refresh();
    thread.postMessage({ body, encoding }, [body.buffer]);
    return new Promise((resolve) => waiting.push(resolve));
  }

  #startWorker(): ReadingWorker {
    const thread = new Worker(new URL('./request.worker.js', import.meta.url), {
      workerData: { token: this.#token },
    });
    const retire = (): void => {
      if (this.#worker === worker) this.#worker = null;
      for (const resolve of worker.waiting.splice(0)) resolve(null);
      thread.terminate();
    };
    const worker: ReadingWorker = { thread, idle: setTimeout(retire, WORKER_IDLE_MS), waiting: [] };

    thread.on('message', (facts) => worker.waiting.shift()?.(facts)).on('error', retire);
    this.#worker = worker;
    return worker;
  }
}
