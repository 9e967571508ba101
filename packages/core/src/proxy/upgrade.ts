import type { IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { WebSocket, WebSocketServer } from 'ws';
import { LARGEST_SOCKET_MESSAGE, MEBIBYTE } from '../wire/limits.ts';
import { answerUpgrade, connectionRefusal, refuseUpgrade, reset } from './answers.ts';
import { converse } from './conversation.ts';
import { replyHeaders, upstreamHeaders } from './headers.ts';
import { outboundFor, UntrustedUpstream } from './outbound.ts';
import { type Destination, isModelPath } from './routes.ts';
import type { Exchange, UpgradeFailure, Witness } from './witness.ts';

// Compression would cost ten times the CPU. Pings pass through, so that each end hears only from the other.
const SOCKET_OPTIONS = {
  perMessageDeflate: false,
  maxPayload: LARGEST_SOCKET_MESSAGE,
  skipUTF8Validation: true,
  autoPong: false,
};

const LARGEST_REFUSAL = MEBIBYTE;

/** Answers 101 only after the upstream has, and passes on its headers or its refusal. */
export function forwardUpgrade(
  request: IncomingMessage,
  socket: Socket,
  head: Buffer,
  destination: Destination,
  witness: Witness,
): void {
  const exchange: Exchange = { ...destination, transport: 'websocket', headers: request.headers };
  const observer = isModelPath(destination.url) ? witness : null;
  const startedAt = performance.now();
  let isSettled = false;
  let isUnreachable = false;

  function settle(failure: UpgradeFailure | null): boolean {
    if (isSettled) return false;
    isSettled = true;
    if (failure && !isUnreachable)
      observer?.onUpgradeFailed(exchange, failure, performance.now() - startedAt);
    return true;
  }

  const { origin, pathname, search } = destination.url;
  const protocols = request.headers['sec-websocket-protocol']?.split(/\s*,\s*/) ?? [];
  const upstream = new WebSocket(origin + pathname + search, protocols, {
    ...SOCKET_OPTIONS,
    agent: outboundFor(destination),
    headers: upstreamHeaders(request.headers, destination) as Record<string, string>,
    finishRequest(outgoing) {
      outgoing.on('unreachable', (error) => {
        isUnreachable = true;
        observer?.onUnreachable(exchange, error);
      });
      outgoing.on('socket', () => {
        isUnreachable = false;
        observer?.onReached(exchange);
      });
      outgoing.end();
    },
  });
  observer?.onUpgrade(exchange);

  const abandon = (): void => {
    if (!settle({ by: 'client' })) return;
    upstream.terminate();
    socket.destroy();
  };
  socket.on('end', abandon).on('close', abandon);

  upstream.on('error', (error) => {
    const isTls = error instanceof UntrustedUpstream;
    if (!settle(isTls ? { by: 'connection', error } : { by: 'upstream', how: 'reset' })) return;
    if (isTls) refuseUpgrade(socket, connectionRefusal(destination.url, error));
    else reset(socket);
  });

  upstream.on('unexpected-response', async (_outgoing, reply) => {
    const status = reply.statusCode ?? 502;
    const body = await refusalIn(reply);
    if (!settle({ status, headers: reply.headers, body })) return;
    answerUpgrade(socket, status, replyHeaders(reply.rawHeaders), body);
    upstream.terminate();
  });

  upstream.on('upgrade', (reply) => {
    upstream.on('open', () => {
      settle(null);
      // Until the two legs are joined, nothing else would close this one.
      const dropUpstream = (): void => upstream.terminate();
      socket.on('close', dropUpstream);
      accept(request, socket, head, reply, (client) => {
        socket.off('close', dropUpstream);
        const legs = { client: { ws: client, socket }, upstream: { ws: upstream, socket: reply.socket } };
        converse(legs, exchange, reply.headers, observer);
      });
    });
  });
}

/** As much of it as came, where it is broken off or has no end. */
function refusalIn(reply: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  reply.on('error', () => {});
  reply.on('data', (chunk: Buffer) => {
    chunks.push(chunk);
    size += chunk.length;
    if (size > LARGEST_REFUSAL) reply.destroy();
  });
  return new Promise((resolve) =>
    reply.on('close', () => resolve(Buffer.concat(chunks).subarray(0, LARGEST_REFUSAL))),
  );
}

function accept(
  request: IncomingMessage,
  socket: Socket,
  head: Buffer,
  reply: IncomingMessage,
  onOpen: (client: WebSocket) => void,
): void {
  const server = new WebSocketServer({
    ...SOCKET_OPTIONS,
    noServer: true,
    clientTracking: false,
    handleProtocols: () => reply.headers['sec-websocket-protocol'] ?? false,
  });
  server.on('headers', (lines) =>
    lines.push(...replyHeaders(reply.rawHeaders).map((pair) => pair.join(': '))),
  );
  server.handleUpgrade(request, socket, head, onOpen);
}
