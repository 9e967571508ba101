// The times in the store are as of the recorder's last look at the clock. The time of its lock file tells when that was.

import { statSync, utimesSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Home } from '../home/paths.ts';
import { isLocked } from '../store/database.ts';

const FRESH_MS = 3000;
const PATIENCE_MS = 2500;
const POLL_MS = 25;

/** Call it once a second. */
export function beat({ lock }: Home): void {
  try {
    utimesSync(lock, new Date(), new Date());
  } catch {
    // Where this cannot be written, the store cannot either, and a reader has nothing to wait for.
  }
}

/** Just after a sleep, a reader would take it for a stall. This gives a running recorder a moment to tell the store. */
export async function recorderCaughtUp(home: Home): Promise<void> {
  if (!isBehind(home) || !isLocked(home.lock)) return;
  const deadline = performance.now() + PATIENCE_MS;
  while (isBehind(home) && performance.now() < deadline) await sleep(POLL_MS);
}

function isBehind({ lock }: Home): boolean {
  const stats = statSync(lock, { throwIfNoEntry: false });
  return stats !== undefined && Math.abs(Date.now() - stats.mtimeMs) > FRESH_MS;
}
