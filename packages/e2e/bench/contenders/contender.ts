import type { Endpoint } from '../traffic/client.ts';

/** A running process that answers the client: a proxy, or the upstream itself. */
export interface Contender extends Endpoint {
  name: string;
  pid: number;
}
