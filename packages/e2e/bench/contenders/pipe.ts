// Joins two sockets and reads nothing: what is left of a stall when a Node process does no work of its own.
import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { pipeline } from 'node:stream';

const { hostname: host, port } = new URL(process.argv[2] ?? '');

const server = createServer({ noDelay: true }, (client) => {
  pipeline(client, connect({ host, port: Number(port), noDelay: true }), client, () => {});
});
await once(server.listen(0, '127.0.0.1'), 'listening');
process.send?.(`http://127.0.0.1:${(server.address() as AddressInfo).port}`);
process.on('disconnect', () => process.exit());
