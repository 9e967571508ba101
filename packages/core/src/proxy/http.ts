import type { ClientRequest, IncomingMessage, ServerResponse } from 'node:http';
import { createProxyMiddleware, type RequestHandler } from 'http-proxy-middleware';
import { LARGEST_INSPECTED_REQUEST } from '../wire/limits.ts';
import { connectionRefusal, guardRefusal, refuseRequest, reset } from './answers.ts';
import { replyHeaders, upstreamHeaders } from './headers.ts';
import { Holding } from './holding.ts';
import { type Outbound, outboundFor, UntrustedUpstream } from './outbound.ts';
import { type Destination, isModelPath } from './routes.ts';
import type { Exchange, TurnObserver, Witness } from './witness.ts';

const middlewares = new WeakMap<Outbound, RequestHandler>();

export function forwardRequest(
  request: IncomingMessage,
  response: ServerResponse,
  destination: Destination,
  witness: Witness,
): void {
  const exchange: Exchange = { ...destination, transport: 'sse', headers: request.headers };
  const isTurn = request.method === 'POST' && isModelPath(destination.url);
  const turn = isTurn ? witness.admit(exchange, null, () => response.destroy()) : null;
  if (typeof turn === 'string') {
    request.resume().on('end', () => refuseRequest(response, guardRefusal(turn)));
    return;
  }

  // The middleware shows its outgoing request only once that has a socket, which is too late to cancel it.
  const pipe = request.pipe.bind(request);
  request.pipe = <Target extends NodeJS.WritableStream>(target: Target): Target => {
    const outgoing = target as unknown as ClientRequest;
    pipe(outgoing);
    // An upstream can answer before the upload is over. The client may not read until it has sent the rest.
    outgoing.on('close', () => request.unpipe(outgoing).resume());
    follow(outgoing, response, exchange, turn);
    if (turn) observe(request, outgoing, exchange, turn, witness);
    return target;
  };

  const isChunked = request.headers['transfer-encoding'] !== undefined;
  request.headers = {
    ...upstreamHeaders(request.headers, destination),
    ...(isChunked && { 'transfer-encoding': 'chunked' }),
  };
  request.url = destination.url.pathname + destination.url.search;
  response.on('close', () => turn?.onClosed({ by: 'client' }));
  middlewareFor(outboundFor(destination))(request, response, (error: unknown) =>
    fail(response, exchange, turn, error),
  );
}

function middlewareFor(agent: Outbound): RequestHandler {
  const middleware =
    middlewares.get(agent) ??
    createProxyMiddleware({
      target: agent.origin,
      agent,
      changeOrigin: true,
      toProxy: true,
      selfHandleResponse: true,
      // Errors are handled on the outgoing request itself. The default plugins would log URLs and answer 504.
      ejectPlugins: true,
      plugins: [(proxy) => proxy.on('error', () => {})],
    });
  middlewares.set(agent, middleware);
  return middleware;
}

function follow(
  outgoing: ClientRequest,
  response: ServerResponse,
  exchange: Exchange,
  turn: TurnObserver | null,
): void {
  let reply: IncomingMessage | undefined;
  outgoing.on('response', (incoming) => {
    reply = incoming;
    relay(incoming, response, turn);
  });
  // Once the reply has begun, its own stream says how it ends.
  outgoing.on('error', (error) => reply || fail(response, exchange, turn, error));
  response.on('close', () => {
    if (!reply?.complete || !outgoing.writableFinished) outgoing.destroy();
    else reply.resume();
  });

  // Only a model request is worth holding through an outage; Codex does without the others.
  if (!turn) outgoing.on('unreachable', () => response.destroy());
}

function observe(
  request: IncomingMessage,
  outgoing: ClientRequest,
  exchange: Exchange,
  turn: TurnObserver,
  witness: Witness,
): void {
  let chunks: Buffer[] | null = [];
  const holding = new Holding();
  function drop(): void {
    chunks = null;
    holding.release();
  }
  request.on('data', (chunk: Buffer) => {
    if (chunks && holding.add(chunk.length) && holding.size <= LARGEST_INSPECTED_REQUEST) chunks.push(chunk);
    else drop();
  });
  request.on('end', () => {
    turn.onRequest(chunks);
    drop();
  });
  outgoing.on('close', drop);

  outgoing.on('unreachable', (error) => {
    turn.onHeld(true);
    witness.onUnreachable(exchange, error);
  });
  outgoing.on('socket', () => {
    turn.onHeld(false);
    witness.onReached(exchange);
  });
}

/** Passes the reply on. All that one read from the upstream brought goes out in one write, and is observed after. */
function relay(reply: IncomingMessage, response: ServerResponse, turn: TurnObserver | null): void {
  let pending: Buffer[] = [];
  let hasWritten = false;

  function flush(): void {
    const bytes = pending.length === 1 ? pending[0] : Buffer.concat(pending);
    pending = [];
    if (!bytes?.length) return;
    hasWritten = true;
    response.cork();
    if (!response.write(bytes)) reply.pause();
    response.uncork();
    turn?.onBytes(bytes);
  }

  response.sendDate = false;
  response.writeHead(reply.statusCode ?? 502, reply.statusMessage, replyHeaders(reply.rawHeaders).flat());
  setImmediate(() => hasWritten || response.writableEnded || response.flushHeaders());
  turn?.onHeaders(reply.statusCode ?? 502, reply.headers);

  response.on('drain', () => reply.resume());
  reply.on('data', (chunk: Buffer) => {
    if (pending.push(chunk) === 1) process.nextTick(flush);
  });
  reply.on('end', () => {
    flush();
    response.end();
    turn?.onClosed({ by: 'upstream', how: 'end' });
  });
  reply.on('error', () => {
    flush();
    turn?.onClosed({ by: 'upstream', how: 'reset' });
    reset(response.socket);
  });
}

function fail(response: ServerResponse, { url }: Exchange, turn: TurnObserver | null, error: unknown): void {
  if (error instanceof UntrustedUpstream) {
    turn?.onClosed({ by: 'connection', error });
    refuseRequest(response, connectionRefusal(url, error));
  } else {
    turn?.onClosed({ by: 'upstream', how: 'reset' });
    reset(response.socket);
  }
}
