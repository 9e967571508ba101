import { setTimeout as sleep } from 'node:timers/promises';
import { type Ports, readAddress, saveAddress } from '@blackbox/core/home/address';
import type { Config } from '@blackbox/core/home/config-schema';
import { createHome, type Home } from '@blackbox/core/home/paths';
import { UserError } from '@blackbox/core/model/errors';
import { VERSION } from '@blackbox/core/model/version';
import type { PortWish } from '@blackbox/core/recorder/listen';
import type { RecorderChange, RecorderState, StartOrder } from '@blackbox/core/recorder/protocol';
import { networkSettings } from '../codex/network.ts';
import { say } from '../output/terminal.ts';
import { originOf } from '../settings.ts';
import { findRecorder, type RecorderClient } from './client.ts';
import { spawnRecorder } from './recorder-process.ts';

export const DEFAULT_PORTS: Ports = { proxy: 10_000, api: 9091 };

const PORT_NAMES = ['proxy', 'api'] as const;
const PATIENCE_MS = 20_000;
const POLL_MS = 25;

/** The data folder's recorder, started if need be. One of another version, or on other ports, is replaced once it is idle. */
export async function ensureRecorder(home: Home, settings: Config): Promise<RecorderClient> {
  const running = await findRecorder(home);
  if (running && (fits(running, settings) || !(await stopRecorder(running, home, false)).stopped))
    return running;

  const recorder = await startRecorder(home, settings);
  await openUpstream(recorder, settings);
  return recorder;
}

export function fits({ health, ports }: RecorderClient, settings: Config): boolean {
  return (
    health.version === VERSION &&
    PORT_NAMES.every((name) => (settings[`${name}_port`] ?? ports[name]) === ports[name])
  );
}

/** Opens the paths that belong to no run, where the settings name an upstream for them. */
export async function openUpstream(recorder: RecorderClient, { upstream }: Config): Promise<void> {
  if (upstream === undefined) return;
  const route = { upstream: { baseUrl: upstream, ...networkSettings(upstream, process.env, process.cwd()) } };
  const change: RecorderChange = { open: { route } };
  await recorder.call('PATCH', '/api/recorder', change);
}

/** A busy recorder stays unless forced. Resolves once its ports are free. */
export async function stopRecorder(
  recorder: RecorderClient,
  home: Home,
  force: boolean,
): Promise<{ stopped: boolean } & Partial<RecorderState>> {
  const answer = await recorder
    .call<{ stopped: boolean } & RecorderState>('DELETE', `/api/recorder?force=${force}`)
    // Another command may have stopped it first.
    .catch(() => ({ stopped: true }));

  const deadline = performance.now() + PATIENCE_MS;
  while (answer.stopped && (await findRecorder(home))?.health.pid === recorder.health.pid) {
    if (performance.now() > deadline)
      throw new UserError(`The recorder (pid ${recorder.health.pid}) does not stop. End it with kill.`);
    await sleep(POLL_MS);
  }
  return answer;
}

/** After `down`, a recorder that `run` starts leaves again when idle. */
export function forgetResidence(home: Home): void {
  const address = readAddress(home);
  if (address?.resident) saveAddress(home, { ...address, resident: false });
}

// Of several commands that start one at once, the recorder that gets the lock serves them all.
async function startRecorder(home: Home, settings: Config): Promise<RecorderClient> {
  createHome(home);
  const deadline = performance.now() + PATIENCE_MS;

  while (performance.now() < deadline) {
    const order = startOrder(home, settings);
    const report = await spawnRecorder(home, order);
    if (report.outcome === 'failed') throw new UserError(`The recorder cannot start. ${report.message}`);

    for (let tries = 0; tries < 20; tries += 1) {
      const recorder = await findRecorder(home);
      if (recorder && report.outcome === 'listening') announceMoves(order, recorder.ports);
      if (recorder) return recorder;
      await sleep(POLL_MS);
    }
  }
  throw new UserError(
    `A recorder holds ${home.lock} but does not answer. End the process named blackbox-recorder, and try again.`,
  );
}

function startOrder(home: Home, settings: Config): StartOrder {
  const saved = readAddress(home);
  function wish(name: keyof Ports): PortWish {
    const chosen = settings[`${name}_port`];
    if (chosen !== undefined) return { port: chosen, setBy: originOf(`${name}_port`, home) };
    return { port: saved && !saved.fixed[name] ? saved.ports[name] : DEFAULT_PORTS[name], setBy: null };
  }
  return {
    folder: home.folder,
    ports: { proxy: wish('proxy'), api: wish('api') },
    resident: saved?.resident ?? false,
  };
}

function announceMoves(order: StartOrder, ports: Ports): void {
  for (const name of PORT_NAMES) {
    const wished = order.ports[name].port;
    if (ports[name] !== wished)
      say(`Port ${wished} is taken, so the ${name === 'api' ? 'API' : name} has moved to ${ports[name]}.`);
  }
}
