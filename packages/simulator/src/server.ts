import { once } from 'node:events';
import http, { type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from 'node:http';
import https from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { type WebSocket, WebSocketServer } from 'ws';
import { socketChannel, sseChannel } from './channel.ts';
import { Director, type Served } from './director.ts';
import { type Performance, play, usage } from './play.ts';
import { ModelRequest } from './request.ts';
import type { Scenario } from './story.ts';

export interface SimulatorOptions {
  port?: number;
  tls?: { key: string; cert: string };
  /** An HTTP status refuses every upgrade with it; `ignore` never answers one. */
  websocket?: 'accept' | 'ignore' | number;
  /** Serves the model only under this path, and 404 elsewhere. Default: under any path. */
  basePath?: string;
  /** Fixed, so that two simulators send the same bytes. Default: random. */
  idPrefix?: string;
  /** For load: requests are neither parsed nor kept, and nothing is billed. */
  unread?: boolean;
  /** JSON answers to other requests, by the end of their path. */
  answers?: Record<string, unknown>;
}

export interface Simulator {
  port: number;
  origin: string;
  /** The base URL to give Codex. */
  url: string;
  /** Model requests, in order of arrival. */
  requests: ModelRequest[];
  /** Every HTTP request and upgrade, model or not. */
  calls: { method: string; url: string; headers: IncomingHttpHeaders }[];
  served: Served;
  close(): Promise<void>;
}

const MODEL_PATH = /\/responses(\/compact)?$/;

/** A Responses upstream on loopback that plays a scenario over SSE and WebSocket. */
export async function startSimulator(scenario: Scenario, options: SimulatorOptions = {}): Promise<Simulator> {
  const director = new Director(scenario, options.idPrefix);
  const requests: Simulator['requests'] = [];
  const calls: Simulator['calls'] = [];
  const connections = new Set<Socket>();
  const server = options.tls ? https.createServer(options.tls) : http.createServer();
  const sockets = new WebSocketServer({ noServer: true, maxPayload: 0 });

  function stage(request: ModelRequest): Performance {
    if (options.unread) return director.stageUnread(request);
    requests.push(request);
    return director.stage(request);
  }

  function noteCall({ method = '', url = '', headers }: IncomingMessage): { path: string; isModel: boolean } {
    if (!options.unread) calls.push({ method, url, headers });
    const path = url.split('?')[0] ?? '';
    const base = path.replace(MODEL_PATH, '');
    return { path, isModel: base !== path && base === (options.basePath ?? base) };
  }

  async function answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { path, isModel } = noteCall(incoming);
    const bytes = await buffer(incoming);
    if (!isModel) return answerOther(path, options.answers ?? {}, response);
    if (incoming.method !== 'POST')
      return sendJson(response, 405, { error: { message: 'Method not allowed' } });

    const performance = stage(new ModelRequest('sse', incoming.url ?? '', incoming.headers, bytes));
    if (path.endsWith('/compact')) return answerCompaction(performance, response);
    await play(performance, sseChannel(response, performance.reply));
  }

  function upgrade(incoming: IncomingMessage, socket: Socket, head: Buffer): void {
    const mode = noteCall(incoming).isModel ? (options.websocket ?? 'accept') : 404;
    if (mode === 'accept')
      sockets.handleUpgrade(incoming, socket, head, (client) => converse(client, incoming, stage));
    else if (mode !== 'ignore')
      socket.end(`HTTP/1.1 ${mode} ${http.STATUS_CODES[mode]}\r\ncontent-length: 0\r\n\r\n`);
  }

  server.keepAliveTimeout = 0;
  server.on('request', (incoming, response) => answer(incoming, response).catch(ignoreDeparture));
  server.on('upgrade', upgrade);
  // Codex's outbound proxy points here, so that nothing it tries can leave the machine.
  server.on('connect', (_incoming, socket) => socket.end('HTTP/1.1 403 Forbidden\r\n\r\n'));
  server.on('connection', (socket: Socket) => {
    connections.add(socket);
    socket.on('error', () => socket.destroy()).on('close', () => connections.delete(socket));
  });
  await once(server.listen(options.port ?? 0, '127.0.0.1'), 'listening');

  const { port } = server.address() as AddressInfo;
  const origin = `${options.tls ? 'https' : 'http'}://127.0.0.1:${port}`;
  async function close(): Promise<void> {
    for (const socket of connections) socket.destroy();
    await new Promise((resolve) => server.close(resolve));
  }
  return { port, origin, url: `${origin}/v1`, requests, calls, served: director.served, close };
}

function converse(
  client: WebSocket,
  handshake: IncomingMessage,
  stage: (request: ModelRequest) => Performance,
): void {
  let current: { responseId: string; stop: AbortController } | undefined;
  client.on('close', () => current?.stop.abort());
  client.on('error', () => client.terminate());

  client.on('message', (bytes: Buffer) => {
    if (bytes.subarray(0, 64).includes('"response.interrupt"')) {
      current?.stop.abort();
      const response = {
        id: current?.responseId,
        status: 'incomplete',
        incomplete_details: { reason: 'interrupted' },
      };
      return client.send(JSON.stringify({ type: 'response.incomplete', response }));
    }
    const performance = stage(new ModelRequest('websocket', handshake.url ?? '', handshake.headers, bytes));
    current = { responseId: performance.responseId, stop: new AbortController() };
    const channel = socketChannel(client, handshake.socket, performance.reply, current.stop.signal);
    play(performance, channel).catch(ignoreDeparture);
  });
}

/** Older versions of Codex compact through an endpoint of its own, which answers in plain JSON. */
function answerCompaction(performance: Performance, response: ServerResponse): void {
  const { responseId: id, items: output, tokens } = performance;
  performance.onBilled();
  sendJson(response, 200, { id, object: 'response.compaction', output, usage: usage(tokens) });
}

function answerOther(path: string, answers: Record<string, unknown>, response: ServerResponse): void {
  const match = Object.entries(answers).find(([ending]) => path.endsWith(ending));
  sendJson(response, match ? 200 : 404, match?.[1] ?? { error: { message: 'Not found' } });
}

function sendJson(response: ServerResponse, status: number, value: unknown): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
}

function ignoreDeparture(error: NodeJS.ErrnoException): void {
  if (error.name !== 'AbortError' && error.code !== 'ECONNRESET' && error.code !== 'EPIPE') throw error;
}
