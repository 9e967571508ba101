// The recorder's proxy library, set up as the recorder does it, and recording nothing.
import { once } from 'node:events';
import { Agent, createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createProxyMiddleware } from 'http-proxy-middleware';

const forward = createProxyMiddleware({
  target: process.argv[2],
  agent: new Agent({ keepAlive: true }),
  selfHandleResponse: true,
  on: {
    proxyRes(reply, _request, response) {
      const pending: Buffer[] = [];
      const flush = (): unknown => pending.length > 0 && response.write(Buffer.concat(pending.splice(0)));
      response.writeHead(reply.statusCode ?? 502, reply.headers);
      reply.on('data', (chunk) => pending.push(chunk) === 1 && process.nextTick(flush));
      reply.on('end', () => response.end(Buffer.concat(pending.splice(0))));
    },
  },
});

const server = createServer({ keepAliveTimeout: 0 }, forward);
await once(server.listen(0, '127.0.0.1'), 'listening');
process.send?.(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
process.on('disconnect', () => process.exit());
