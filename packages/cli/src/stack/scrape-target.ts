import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { readTextIfPresent, writeAtomically } from '@blackbox/core/home/files';
import type { Home } from '@blackbox/core/home/paths';

export const TARGETS_FILE = 'targets.json';

/** For the containers' users. On the host, the private folders above keep others out. */
const MOUNTED_FILE = 0o644;

/** Prometheus watches this file, so a change needs no word with Docker. */
export function saveScrapeTarget(home: Home, address: string, host: string): void {
  writeMounted(targetsPath(home), JSON.stringify([{ targets: [address], labels: { host } }]));
}

/** Keeps a running Prometheus on the recorder, whichever command started that on another port. */
export function followRecorder(home: Home, port: number): void {
  const targets = readTextIfPresent(targetsPath(home));
  const moved = targets?.replace(/:\d+"\]/, `:${port}"]`);
  if (moved !== undefined && moved !== targets) writeMounted(targetsPath(home), moved);
}

export function writeMounted(path: string, text: string): void {
  writeAtomically(path, text, MOUNTED_FILE);
  // The umask may have narrowed it.
  chmodSync(path, MOUNTED_FILE);
}

function targetsPath(home: Home): string {
  return join(home.stack, 'prometheus', TARGETS_FILE);
}
