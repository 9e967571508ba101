import type { StreamMessages } from '@blackbox/core/api/views';
import { effect, signal } from '@preact/signals';
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { request, token } from './access.ts';

/** `null` where any session may have changed. */
type Listener = (sessionId: string | null) => void;

const RETRY_MS = 2000;

export const connection = signal<'connecting' | 'open' | 'cut'>('connecting');

const listeners = new Set<Listener>();
const visible = signal(!document.hidden);

/** Returns the function that stops listening. */
export function onChange(listener: Listener): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** A hidden tab lets go of its stream, since a browser allows one origin only six connections. */
export function followEvents(): void {
  document.addEventListener('visibilitychange', () => {
    visible.value = !document.hidden;
  });
  effect(() => {
    if (token.value === null || !visible.value) return;
    const stop = new AbortController();
    void keepReading(stop.signal);
    return () => stop.abort();
  });
}

async function keepReading(stop: AbortSignal): Promise<void> {
  while (!stop.aborted) {
    // However the stream ends, the answer is to open another.
    await readStream(stop).catch(() => {});
    if (stop.aborted) return;
    // Views that were waiting for the first stream try without it, and so can say what is wrong.
    if (connection.peek() === 'connecting') announce(null);
    connection.value = 'cut';
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

async function readStream(stop: AbortSignal): Promise<void> {
  const { body } = await request('/api/events', stop);
  connection.value = 'open';
  announce(null);

  const parser = createParser({ onEvent: hear });
  await body?.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write: parser.feed }));
}

function hear({ event, data }: EventSourceMessage): void {
  if (event === 'event') {
    const { session_id }: StreamMessages['event'] = JSON.parse(data);
    announce(session_id);
  } else if (event === 'progress') {
    const { session_ids }: StreamMessages['progress'] = JSON.parse(data);
    for (const id of session_ids) announce(id);
  }
}

function announce(sessionId: string | null): void {
  for (const listener of listeners) listener(sessionId);
}
