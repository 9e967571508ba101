import { spawn } from 'node:child_process';
import { closeSync, existsSync, openSync, readdirSync, renameSync, statSync } from 'node:fs';
import { devNull } from 'node:os';
import { fileURLToPath } from 'node:url';
import { type Home, PRIVATE_FILE } from '@blackbox/core/home/paths';
import type { StartOrder, StartReport } from '@blackbox/core/recorder/protocol';

const LARGEST_LOG = 1024 * 1024;
/** All that the recorder inherits. It outlives its starter, and must not hold on to that one's credentials. */
const INHERITED = ['PATH', 'HOME', 'TMPDIR', 'TZ'];
const OPEN_DESCRIPTORS = '/dev/fd';
const FIRST_UNUSED_DESCRIPTOR = 4;
// A young generation of fixed size: a smaller one costs CPU, and the default maximum costs memory.
const NODE_FLAGS = ['--min-semi-space-size=8', '--max-semi-space-size=8'];

/** Starts a recorder in a session of its own, with none of this process's pipes, and waits for its report. */
export async function spawnRecorder(home: Home, order: StartOrder): Promise<StartReport> {
  const log = openLog(home.log);
  const nothing = openSync(devNull, 'r');
  const child = spawn(
    process.execPath,
    [...NODE_FLAGS, fileURLToPath(new URL('./recorder.js', import.meta.url))],
    {
      cwd: '/',
      detached: true,
      env: Object.fromEntries(INHERITED.map((name) => [name, process.env[name]])),
      stdio: ['ignore', 'ignore', log, 'ipc', ...covering(nothing)],
    },
  );
  closeSync(nothing);
  if (log !== 'ignore') closeSync(log);

  const report = await new Promise<StartReport>((resolve, reject) => {
    child.on('message', (message) => resolve(message as StartReport));
    child.on('disconnect', () =>
      resolve({ outcome: 'failed', message: `It ended as it started; see ${home.log}.` }),
    );
    child.on('error', reject);
    child.send(order);
  });
  if (child.connected) child.disconnect();
  child.unref();
  return report;
}

/**
 * Node passes on a high descriptor that it inherited, such as the lock of `flock 200`, and cannot be told to
 * close it. So each open one is replaced with `nothing`.
 */
function covering(nothing: number): (number | 'ignore')[] {
  const open = existsSync(OPEN_DESCRIPTORS) ? readdirSync(OPEN_DESCRIPTORS).map(Number) : [];
  const all = Array.from({ length: Math.max(0, ...open) + 1 }, (_, fd) =>
    open.includes(fd) ? nothing : 'ignore',
  );
  return all.slice(FIRST_UNUSED_DESCRIPTOR);
}

function openLog(path: string): number | 'ignore' {
  try {
    if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > LARGEST_LOG) renameSync(path, `${path}.1`);
    return openSync(path, 'a', PRIVATE_FILE);
  } catch {
    // What keeps the log from opening, the recorder meets too, and reports better.
    return 'ignore';
  }
}
