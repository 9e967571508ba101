import { once } from 'node:events';
import type { AddressInfo, Server } from 'node:net';
import { LOOPBACK } from '../home/address.ts';
import { codeOf, messageOf, UserError } from '../model/errors.ts';
import { holderOfPort } from '../system/ports.ts';

export interface PortWish {
  port: number;
  /** The setting that fixed it. A port that the user did not set may move. */
  setBy: string | null;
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
