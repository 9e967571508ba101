// Sends large requests from a process of its own, so that the paced client's clock is not held up.
// Says when it has begun; told to stop, it answers with the number of turns it made.
import { constants, setPriority } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { session } from './client.ts';
import type { Transport } from './transports.ts';

const MAX_TURNS = 200;
const PAUSE_MS = 50;

// On a machine with few cores, the making of the load must not be what delays the stream.
setPriority(constants.priority.PRIORITY_LOW);

const [origin = '', transport] = process.argv.slice(2);
const endpoint = { origin, turns: 0 };
let isStopped = false;
process.once('message', () => {
  isStopped = true;
});

for await (const _timing of session(endpoint, transport as Transport, 'large')) {
  if (endpoint.turns === 1) process.send?.('begun');
  await sleep(PAUSE_MS);
  if (isStopped || endpoint.turns === MAX_TURNS) break;
}
process.send?.(endpoint.turns);
