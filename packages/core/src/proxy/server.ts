import http, { type IncomingMessage } from 'node:http';
import type { Socket } from 'node:net';
import { refuseRequest, refuseUpgrade } from './answers.ts';
import { foreignReason } from './gate.ts';
import { forwardRequest } from './http.ts';
import type { Destination, Refusal, Routes } from './routes.ts';
import { forwardUpgrade } from './upgrade.ts';
import type { Witness } from './witness.ts';

const LARGEST_HEADERS = 1024 * 1024;

export function createProxyServer(
  routes: Routes,
  witness: Witness,
  onFault: (error: unknown) => void,
): http.Server {
  // No timeouts of Node's choosing: a model can think for an hour, and Codex reuses a connection after 90 s.
  const server = http.createServer({
    requestTimeout: 0,
    keepAliveTimeout: 0,
    maxHeaderSize: LARGEST_HEADERS,
  });
  server.headersTimeout = 0;
  // Each upstream's middleware listens for `close`.
  server.setMaxListeners(0);

  async function destinationOf(request: IncomingMessage): Promise<Destination | Refusal> {
    const message = foreignReason(request);
    return message === null ? routes.resolve(request) : { status: 403, message };
  }

  function dropping(socket: Socket): (error: unknown) => void {
    return (error) => {
      socket.destroy();
      onFault(error);
    };
  }

  server.on('request', (request, response) => {
    destinationOf(request)
      .then((destination) => {
        if (request.socket.destroyed) return;
        if ('url' in destination) forwardRequest(request, response, destination, witness);
        else refuseRequest(response, destination);
      })
      .catch(dropping(request.socket));
  });

  server.on('upgrade', (request, socket: Socket, head) => {
    socket.on('error', () => socket.destroy());
    destinationOf(request)
      .then((destination) => {
        if (socket.destroyed) return;
        if ('url' in destination) forwardUpgrade(request, socket, head, destination, witness);
        else refuseUpgrade(socket, destination);
      })
      .catch(dropping(socket));
  });

  return server;
}
