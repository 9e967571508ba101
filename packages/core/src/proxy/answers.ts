import { type ServerResponse, STATUS_CODES } from 'node:http';
import type { Socket } from 'node:net';
import { messageOf } from '../model/errors.ts';
import { withoutUrlSecrets } from '../privacy/urls.ts';
import type { Refusal } from './routes.ts';

// What the proxy says in its own name. With status 400, Codex shows the message exactly and does not retry.
const CODE_THAT_CODEX_SHOWS = 'invalid_prompt';

export function guardRefusal(message: string): Refusal {
  return { status: 400, message };
}

export function connectionRefusal(url: URL, error: unknown): Refusal {
  return {
    status: 400,
    message: `Blackbox cannot connect to ${url.host}: ${withoutUrlSecrets(messageOf(error))}`,
  };
}

export function refuseRequest(response: ServerResponse, refusal: Refusal): void {
  response.writeHead(refusal.status, { 'content-type': 'application/json' }).end(bodyOf(refusal));
}

export function refuseUpgrade(socket: Socket, refusal: Refusal): void {
  answerUpgrade(socket, refusal.status, [['content-type', 'application/json']], Buffer.from(bodyOf(refusal)));
}

/** An error frame with no status would hang Codex. */
export function refusalFrame(refusal: Refusal): string {
  return JSON.stringify({ type: 'error', status: refusal.status, error: errorOf(refusal) });
}

export function answerUpgrade(
  socket: Socket,
  status: number,
  headers: [string, string][],
  body: Buffer,
): void {
  const lines = [
    `HTTP/1.1 ${status} ${STATUS_CODES[status] ?? ''}`,
    ...headers
      .filter(([name]) => name.toLowerCase() !== 'content-length')
      .map(([name, value]) => `${name}: ${value}`),
    `content-length: ${body.length}`,
    'connection: close',
  ];
  socket.end(Buffer.concat([Buffer.from(`${lines.join('\r\n')}\r\n\r\n`, 'latin1'), body]));
}

/** Breaks a connection as the upstream did, after what is already written has gone out. */
export function reset(socket: Socket | null): void {
  // A reset makes the client's system discard what it has not read yet, so that gets a moment.
  const resetSoon = (): unknown => setTimeout(() => socket?.destroyed || socket?.resetAndDestroy(), 20);
  if (socket?.writable) socket.write('', resetSoon);
}

function bodyOf(refusal: Refusal): string {
  return JSON.stringify({ error: errorOf(refusal) });
}

function errorOf({ status, message }: Refusal): object {
  return { code: status === 400 ? CODE_THAT_CODEX_SHOWS : 'blackbox_refused', message };
}
