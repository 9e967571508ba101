import { once } from 'node:events';
import { Agent, type IncomingMessage, request } from 'node:http';
import { finished } from 'node:stream/promises';
import { WebSocket } from 'ws';
import { machineTime } from '../lib/sampling.ts';

export type Transport = 'sse' | 'websocket';

/** One event's JSON, and when its last byte came. */
interface Arrival {
  json: string;
  at: number;
}

/** One kept-alive connection. Replies are only stamped while they stream, and decoded afterwards. */
interface Connection {
  leadingKeys: object;
  exchange(body: Buffer): Promise<Arrival[]>;
  close(): void;
}

type Headers = Record<string, string>;
type Piece = { bytes: Buffer; at: number };

const TURN_LIMIT_MS = 60_000;

export async function connect(transport: Transport, origin: string, headers: Headers): Promise<Connection> {
  const url = `${origin}/v1/responses`;
  return transport === 'sse' ? overSse(url, headers) : overWebSocket(url, headers);
}

function overSse(url: string, identity: Headers): Connection {
  const agent = new Agent({ keepAlive: true });
  const headers = { ...identity, accept: 'text/event-stream', 'content-type': 'application/json' };

  async function exchange(body: Buffer): Promise<Arrival[]> {
    const signal = AbortSignal.timeout(TURN_LIMIT_MS);
    const outgoing = request(url, { method: 'POST', agent, headers, signal }).end(body);
    const [response] = (await once(outgoing, 'response')) as [IncomingMessage];
    const pieces: Piece[] = [];
    await finished(response.on('data', (bytes) => pieces.push({ bytes, at: machineTime() })));

    if (response.statusCode === 200) return sseEvents(pieces);
    throw new Error(`${url} answered ${response.statusCode}: ${pieces.map(({ bytes }) => bytes).join('')}`);
  }
  return { leadingKeys: {}, exchange, close: () => agent.destroy() };
}

function sseEvents(pieces: Piece[]): Arrival[] {
  const decoder = new TextDecoder();
  let unfinished = '';
  return pieces.flatMap(({ bytes, at }) => {
    const events = (unfinished + decoder.decode(bytes, { stream: true })).split('\n\n');
    unfinished = events.pop() ?? '';
    return events.map((event) => ({ json: event.slice(event.indexOf('{')), at }));
  });
}

async function overWebSocket(url: string, headers: Headers): Promise<Connection> {
  const socket = new WebSocket(url.replace('http', 'ws'), { headers, handshakeTimeout: TURN_LIMIT_MS });
  await once(socket, 'open');

  async function exchange(body: Buffer): Promise<Arrival[]> {
    const pieces: Piece[] = [];
    socket.on('message', (bytes: Buffer) => {
      pieces.push({ bytes, at: machineTime() });
      if (/"(response\.completed|error)"/.test(bytes.toString('latin1', 0, 32))) socket.emit('turn-end');
    });
    socket.send(body, { binary: false });
    await once(socket, 'turn-end', { signal: AbortSignal.timeout(TURN_LIMIT_MS) });
    socket.removeAllListeners('message');
    return pieces.map(({ bytes, at }) => ({ json: bytes.toString(), at }));
  }
  return { leadingKeys: { type: 'response.create' }, exchange, close: () => socket.close() };
}
