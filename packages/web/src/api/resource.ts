import { messageOf } from '@blackbox/core/model/errors';
import { useEffect, useState } from 'preact/hooks';
import { request } from './access.ts';
import { connection, onChange } from './events.ts';

interface Resource<Data> {
  /** The last good answer. It stays through a failure, and while another path loads. */
  data: Data | null;
  /** When it arrived, in epoch milliseconds. */
  receivedAt: number;
  error: string | null;
}

interface Refresh<Data> {
  /** Whether an event of that session can change the answer. Default: yes. */
  concerns?(data: Data, sessionId: string): boolean;
  /** Whether the answer can change with no event, as a silent turn's findings do. Default: no. */
  isMoving?(data: Data): boolean;
}

const SHORTEST_REST_MS = 250;
const LONGEST_REST_MS = 10_000;
const MOVING_REST_MS = 5000;
/** The rest after a load is this many times the load, so that a huge session cannot keep the recorder busy. */
const REST_FACTOR = 10;

/** The JSON at `path`, kept current. */
export function useResource<Data>(path: string, refresh: Refresh<Data> = {}): Resource<Data> {
  const [resource, setResource] = useState<Resource<Data>>({ data: null, receivedAt: 0, error: null });
  useEffect(() => keepCurrent(path, refresh, (news) => setResource((old) => ({ ...old, ...news }))), [path]);
  return resource;
}

function keepCurrent<Data>(
  path: string,
  { concerns, isMoving }: Refresh<Data>,
  publish: (news: Partial<Resource<Data>>) => void,
): () => void {
  const stop = new AbortController();
  let latest: Data | null = null;
  let stale = true;
  let busy = false;

  async function load(): Promise<void> {
    try {
      const data: Data = await (await request(path, stop.signal)).json();
      latest = data;
      publish({ data, receivedAt: Date.now(), error: null });
    } catch (error) {
      if (!stop.signal.aborted) publish({ error: messageOf(error) });
    }
  }

  async function catchUp(): Promise<void> {
    if (busy) return;
    busy = true;
    while (stale && !stop.signal.aborted) {
      stale = false;
      const startedAt = performance.now();
      await load();
      const rest = Math.max(SHORTEST_REST_MS, (performance.now() - startedAt) * REST_FACTOR);
      await new Promise((resolve) => setTimeout(resolve, Math.min(rest, LONGEST_REST_MS)));
    }
    busy = false;
  }

  function markStale(): void {
    stale = true;
    void catchUp();
  }

  const stopListening = onChange((sessionId) => {
    if (latest === null || sessionId === null || (concerns?.(latest, sessionId) ?? true)) markStale();
  });
  const timer = setInterval(() => {
    const isWatched = !document.hidden && connection.peek() === 'open';
    if (isWatched && latest !== null && isMoving?.(latest)) markStale();
  }, MOVING_REST_MS);
  // The stream asks for a load as it opens, and one made before that would have to be repeated.
  if (connection.peek() !== 'connecting') markStale();

  return () => {
    stop.abort();
    stopListening();
    clearInterval(timer);
  };
}
