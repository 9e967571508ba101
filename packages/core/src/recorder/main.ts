// The recorder's process. The command line starts it, sends one order, and leaves once it has the report.

import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { setFlagsFromString } from 'node:v8';
import { createApi } from '../api/app.ts';
import { Reader } from '../api/reader.ts';
import { type Address, saveAddress } from '../home/address.ts';
import { type Home, homeAt } from '../home/paths.ts';
import { ensureToken } from '../home/token.ts';
import { messageOf } from '../model/errors.ts';
import { VERSION } from '../model/version.ts';
import { createProxyServer } from '../proxy/server.ts';
import { takeLock } from '../store/database.ts';
import { isUnavailable } from '../store/faults.ts';
import { awakeNow, onClockJump } from '../system/awake-clock.ts';
import { beat } from './heartbeat.ts';
import { listenOnBoth } from './listen.ts';
import { describeFault, log } from './log.ts';
import type { StartOrder, StartReport } from './protocol.ts';
import { Recorder } from './recorder.ts';

const TICK_MS = 1000;

process.title = 'blackbox-recorder';
process.umask(0o077);
// Left to itself, V8 lets the heap grow to anywhere from 1.1 to 4 times what is live. Under 3, the buffers of
// large requests set off one full collection after another. Set here, a flag that V8 drops cannot stop the start.
setFlagsFromString('--heap-growing-percent=200');
process.once('message', async (order: StartOrder) => {
  const report = await start(order).catch(
    (error): StartReport => ({ outcome: 'failed', message: messageOf(error) }),
  );
  process.send?.(report, () => report.outcome === 'listening' || process.exit(1));
});

async function start(order: StartOrder): Promise<StartReport> {
  const home = homeAt(order.folder);
  const lock = lockOf(home);
  if (!lock) return { outcome: 'already_running' };

  const token = ensureToken(home);
  const recorder = new Recorder(home, token);
  const proxy = createProxyServer(recorder.routes, recorder.witness, recorder.onFault);
  const api = createServer();
  const reader = new Reader(home.database);
  const address: Address = {
    ports: await listenOnBoth({ proxy, api }, order.ports),
    fixed: { proxy: order.ports.proxy.setBy !== null, api: order.ports.api.setBy !== null },
    resident: order.resident,
  };
  if (order.open) recorder.open(order.open, address.ports.proxy);

  let closing: Promise<void> | null = null;
  async function letGo(reason: string): Promise<void> {
    log(`Stopping: ${reason}.`);
    proxy.close();
    api.close();
    await reader.close();
    await recorder.close().catch((error) => log(`Could not close the database: ${describeFault(error)}`));
    lock?.release();
  }
  function close(reason: string): Promise<void> {
    closing ??= letGo(reason);
    return closing;
  }
  const stop = (reason: string): Promise<void> => close(reason).then(() => process.exit(0));

  let lastUsed = awakeNow();
  const noteUse = (): void => {
    lastUsed = awakeNow();
  };
  function tick(): void {
    if (closing) return;
    // First, so that a jump of the clock is known before anything is judged by it.
    const now = awakeNow();
    recorder.tick();
    beat(home);
    if (recorder.isBusy) {
      noteUse();
      return;
    }

    // Without these no command can reach this recorder, or read what it records.
    const needed = [home.token, home.address, ...(recorder.database.fault ? [] : [home.database])];
    const missing = needed.find((path) => !existsSync(path));
    const isIdle = now - lastUsed > recorder.config.thresholds.recorder_idle;
    if (missing) stop(`${missing} is gone`);
    else if (isIdle && !address.resident && !recorder.writer.isStuck) stop('idle');
  }

  const save = (): void => saveAddress(home, address);
  api.on('request', createApi({ recorder, token, address, reader, saveAddress: save, close, noteUse }));
  proxy.on('request', noteUse);
  save();

  // Codex waits forever on a dead proxy, so no fault in recording may end this process.
  process.on('uncaughtException', recorder.onFault);
  for (const signal of ['SIGTERM', 'SIGINT'] as const) process.on(signal, () => stop(signal));
  onClockJump((byMs) => {
    try {
      if (!closing) recorder.noteClockJump(byMs);
    } catch (error) {
      recorder.onFault(error);
    }
  });
  setInterval(tick, TICK_MS);
  log(`Blackbox ${VERSION} records on port ${address.ports.proxy}, with its API on ${address.ports.api}.`);
  return { outcome: 'listening' };
}

/** A folder that cannot be written gives no lock. Nor can other ports be saved there, so its saved ones serve as the lock. */
function lockOf(home: Home): ReturnType<typeof takeLock> {
  try {
    return takeLock(home.lock);
  } catch (error) {
    if (!isUnavailable(error)) throw error;
    return { release: () => {} };
  }
}
