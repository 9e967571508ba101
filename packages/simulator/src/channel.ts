import { once } from 'node:events';
import type { ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { constants, createGzip } from 'node:zlib';
import type { WebSocket } from 'ws';
import type { Reply } from './reply.ts';

export type StreamEvent = { type: string; [field: string]: unknown };

/** Where one reply goes: the part of a turn that differs between SSE and WebSocket. */
export interface Channel {
  /** Aborted when the client has gone or has interrupted the turn. */
  signal: AbortSignal;
  open(): void;
  send(event: StreamEvent): Promise<void>;
  refuse(status: number, error: Record<string, unknown>): void;
  finish(): void;
  cut(how: 'end' | 'reset', closeCode?: number): void;
}

const WINDOW_NAMES = ['primary', 'secondary'];

export function sseChannel(response: ServerResponse, reply: Reply): Channel {
  const { noContentType, crlf, dataOnly, doneMarker, gzip, splitCharacters } = reply.framing ?? {};
  const newline = crlf ? '\r\n' : '\n';
  const gone = new AbortController();
  response.on('close', () => gone.abort());
  let body: Writable = response;

  return {
    signal: gone.signal,
    open() {
      response.writeHead(200, {
        ...(noContentType ? {} : { 'content-type': 'text/event-stream' }),
        ...(gzip ? { 'content-encoding': 'gzip' } : {}),
        ...quotaHeaders(reply),
        ...reply.headers,
      });
      response.flushHeaders();
      if (gzip) {
        body = createGzip({ flush: constants.Z_SYNC_FLUSH });
        body.pipe(response);
      }
    },
    async send(event) {
      const name = dataOnly ? '' : `event: ${event.type}${newline}`;
      const frame = `${name}data: ${JSON.stringify(event)}${newline}${newline}`;
      const hasRoom = body.write(splitCharacters ? await writeIntoCharacter(body, frame) : frame);
      if (!hasRoom) await once(body, 'drain', { signal: gone.signal });
    },
    refuse(status, error) {
      response.writeHead(status, {
        'content-type': 'application/json',
        ...quotaHeaders(reply),
        ...reply.headers,
      });
      response.end(JSON.stringify({ error }));
    },
    finish: () => body.end(doneMarker ? `data: [DONE]${newline}${newline}` : undefined),
    cut: (how) => (how === 'end' ? body.end() : reset(response.socket)),
  };
}

export function socketChannel(client: WebSocket, socket: Socket, reply: Reply, signal: AbortSignal): Channel {
  const send = (event: StreamEvent): void => client.send(JSON.stringify(event));

  return {
    signal,
    open() {
      if (reply.quota) send(quotaEvent(reply.quota));
    },
    async send(event) {
      // A socket has no headers of its own for each reply, so they ride in its first event.
      const hasHeaders = reply.headers && event.type === 'response.created';
      send(
        hasHeaders
          ? { ...event, response: { ...(event.response as object), headers: reply.headers } }
          : event,
      );
      if (socket.writableNeedDrain) await once(socket, 'drain', { signal });
    },
    refuse: (status, error) => send({ type: 'error', status, error, headers: reply.headers }),
    finish() {},
    cut: (how, closeCode) => (how === 'end' ? client.close(closeCode ?? 1011) : reset(socket)),
  };
}

/** Writes up to the first byte of a longer character, lets that be read alone, and returns the rest. */
async function writeIntoCharacter(body: Writable, frame: string): Promise<Buffer> {
  const bytes = Buffer.from(frame);
  const split = bytes.findIndex((byte) => byte > 0x7f) + 1;
  body.write(bytes.subarray(0, split));
  await sleep(5);
  return bytes.subarray(split);
}

function reset(socket: Socket | null): void {
  // A TLS socket cannot send a TCP reset of its own.
  if (socket && 'encrypted' in socket) socket.destroy();
  else socket?.resetAndDestroy();
}

function quotaHeaders({ quota = [] }: Reply): Record<string, string> {
  return Object.fromEntries(
    quota.flatMap((window, index) => [
      [`x-codex-${WINDOW_NAMES[index]}-used-percent`, String(window.usedPercent)],
      [`x-codex-${WINDOW_NAMES[index]}-window-minutes`, String(window.windowMinutes)],
      [`x-codex-${WINDOW_NAMES[index]}-reset-at`, String(window.resetAt)],
    ]),
  );
}

function quotaEvent(quota: NonNullable<Reply['quota']>): StreamEvent {
  const windows = quota.map((window, index) => [
    WINDOW_NAMES[index],
    { used_percent: window.usedPercent, window_minutes: window.windowMinutes, reset_at: window.resetAt },
  ]);
  return { type: 'codex.rate_limits', rate_limits: Object.fromEntries(windows) };
}
