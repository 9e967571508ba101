import { setImmediate as nextTurnOfLoop } from 'node:timers/promises';
import { Worker } from 'node:worker_threads';
import { type KeyedHash, keyedHash } from '../privacy/keyed-hash.ts';
import { WorkerThread } from '../system/worker-thread.ts';
import { type Bookmark, copyOf, NO_BOOKMARK, sizeOf, type Unread, unreadPart } from '../wire/bookmark.ts';
import { LARGEST_INSPECTED_REQUEST } from '../wire/limits.ts';
import { type RequestFacts, readRequest } from '../wire/request.ts';

export interface RequestBody {
  /** With no encoding, what `bookmark` leaves unread. With one, the whole body, which may or may not fit it. */
  bytes: Uint8Array;
  encoding: string | null;
  bookmark: Bookmark;
}

// Reading takes about a millisecond a megabyte, during which every other stream would wait.
const LARGEST_READ_IN_PLACE = 1024 * 1024;
const LARGEST_BACKLOG = 4 * LARGEST_INSPECTED_REQUEST;
const WORKER_LIMITS = { idleMs: 60_000, patienceMs: 60_000 };
const MOST_BOOKMARKS = 256;

/** Reads requests after they have been forwarded: in place, or in a worker where much is new or it is compressed. */
export class RequestReader {
  readonly hash: KeyedHash;
  readonly #thread: WorkerThread<RequestBody, RequestFacts | null>;
  /** By thread, the least recently used first. */
  readonly #bookmarks = new Map<string, Bookmark>();
  #backlog = 0;

  constructor(token: string) {
    const create = (): Worker =>
      new Worker(new URL('./request.worker.js', import.meta.url), { workerData: { token } });
    this.#thread = new WorkerThread(create, WORKER_LIMITS);
    this.hash = keyedHash(token);
  }

  /** `null` where the request cannot be read. */
  async read(chunks: Buffer[], encoding: string | null, threadId: string): Promise<RequestFacts | null> {
    await nextTurnOfLoop();
    if (sizeOf(chunks) > LARGEST_INSPECTED_REQUEST || this.#backlog > LARGEST_BACKLOG) return null;

    const bookmark = this.#bookmarks.get(threadId) ?? NO_BOOKMARK;
    const unread = encoding === null ? unreadPart(chunks, bookmark) : { chunks, bookmark };
    const facts =
      encoding === null && sizeOf(unread.chunks) <= LARGEST_READ_IN_PLACE
        ? readRequest(unread, this.hash)
        : await this.#readInWorker(unread, encoding);
    if (facts) this.#keepBookmark(threadId, facts.bookmark);
    return facts;
  }

  #keepBookmark(threadId: string, bookmark: Bookmark): void {
    this.#bookmarks.delete(threadId);
    this.#bookmarks.set(threadId, bookmark);
    const [oldest = threadId] = this.#bookmarks.keys();
    if (this.#bookmarks.size > MOST_BOOKMARKS) this.#bookmarks.delete(oldest);
  }

  async #readInWorker({ chunks, bookmark }: Unread, encoding: string | null): Promise<RequestFacts | null> {
    const bytes = copyOf(chunks);
    const size = bytes.length;

    this.#backlog += size;
    const facts = await this.#thread.ask({ bytes, encoding, bookmark }, [bytes.buffer]).catch(() => null);
    this.#backlog -= size;
    return facts;
  }
}
