import { once } from 'node:events';
import type { AddressInfo, Server } from 'node:net';
import { LOOPBACK, type Ports } from '../home/address.ts';
import { codeOf, messageOf, UserError } from '../model/errors.ts';
import { holderOfPort } from '../system/ports.ts';

export interface PortWish {
  port: number;
  /** The setting that fixed it. A port that the user did not set may move. */
  setBy: string | null;
}

export async function listenOnBoth(
  servers: Record<keyof Ports, Server>,
  wishes: Record<keyof Ports, PortWish>,
): Promise<Ports> {
  const { proxy, api } = wishes;
  if (proxy.port === api.port && proxy.setBy && api.setBy) {
    throw new UserError(`${proxy.setBy} and ${api.setBy} are both ${api.port}. Give each a port of its own.`);
  }

  // A port that the user set goes first, so that the other cannot take it.
  const ports = { proxy: 0, api: 0 };
  for (const name of api.setBy ? (['api', 'proxy'] as const) : (['proxy', 'api'] as const)) {
    ports[name] = await listen(servers[name], wishes[name]);
  }
  return ports;
}

export async function listen(server: Server, { port, setBy }: PortWish): Promise<number> {
  try {
    await once(server.listen(port, LOOPBACK), 'listening');
  } catch (error) {
    if (setBy !== null) {
      const problem =
        codeOf(error) === 'EADDRINUSE'
          ? `is taken by ${holderOfPort(port)}`
          : `cannot be used (${messageOf(error)})`;
      throw new UserError(`Port ${port}, set by ${setBy}, ${problem}. Free it, or set another.`);
    }
    await once(server.listen(0, LOOPBACK), 'listening');
  }
  return (server.address() as AddressInfo).port;
}
