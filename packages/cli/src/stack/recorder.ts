import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Ports, readAddress, saveAddress } from '@blackbox/core/home/address';
import type { Config } from '@blackbox/core/home/config-schema';
import { createHome, type Home } from '@blackbox/core/home/paths';
import { messageOf, UserError } from '@blackbox/core/model/errors';
import { VERSION } from '@blackbox/core/model/version';
import type { PortWish } from '@blackbox/core/recorder/listen';
import type { RecorderChange, StartOrder, StopAnswer } from '@blackbox/core/recorder/protocol';
import { holderOfPort } from '@blackbox/core/system/ports';
import { wantedOpening } from '../desktop/opening.ts';
import { findPointer, nameOf } from '../desktop/pointer.ts';
import { say } from '../output/terminal.ts';
import { originOf } from '../settings.ts';
import { findRecorder, type RecorderClient } from './client.ts';
import { spawnRecorder } from './recorder-process.ts';
import { followRecorder } from './scrape-target.ts';

export const DEFAULT_PORTS: Ports = { proxy: 10_000, api: 9091 };
/** Leaves the choice to the system. */
export const ANY_PORT = 0;

const PORT_NAMES = ['proxy', 'api'] as const;
const PATIENCE_MS = 20_000;
const POLL_MS = 25;
const RESPAWN_MS = 1000;

/** The data folder's recorder, started if need be. One of another version, or on other ports, is replaced once it is idle. */
export async function ensureRecorder(home: Home, settings: Config): Promise<RecorderClient> {
  const running = await findRecorder(home);
  const ports = wishedPorts(home, settings);
  const proxy_port = ports.proxy.setBy === null ? undefined : ports.proxy.port;
  if (running && fits(running, { ...settings, proxy_port })) return running;

  // A newer version's recorder must not be stopped for one that cannot read its database.
  if (running) (await loadStore()).refuseNewerDatabase(home.database);
  const before = running && (await stopRecorder(running, { force: false, final: false }));
  if (running && before?.stopped === false) return (await findRecorder(home)) ?? running;

  const open = before?.open ?? (await wantedOpening(home, settings).catch(leaveClosed));
  const recorder = await startRecorder(home, { ports, open });
  // Another command's recorder may have got the lock, and only this command was told what was open.
  if (before?.open) await recorder.call('PATCH', '/api/recorder', { open } satisfies RecorderChange);
  followRecorder(home, recorder.ports.api);
  return recorder;
}

export function fits({ health, ports }: RecorderClient, settings: Config): boolean {
  return (
    health.version === VERSION &&
    PORT_NAMES.every((name) => (settings[`${name}_port`] ?? ports[name]) === ports[name])
  );
}

/** Stops the data folder's recorder, unless it is busy and not forced. `null` where none runs. */
export async function stopRunningRecorder(home: Home, force: boolean): Promise<StopAnswer | null> {
  const deadline = performance.now() + PATIENCE_MS;
  do {
    const recorder = await findRecorder(home);
    const answer = recorder && (await stopRecorder(recorder, { force, final: true }));
    if (answer) return answer;
    // One that holds the lock and does not answer is starting, stopping or frozen.
    if (!(await isLocked(home))) return null;
    await sleep(POLL_MS);
  } while (performance.now() < deadline);
  throw notAnswering(home);
}

/** After `down`, a recorder that `run` starts leaves again when idle. */
export function forgetResidence(home: Home): void {
  const address = readAddress(home);
  if (address?.resident) saveAddress(home, { ...address, resident: false });
}

/** The ports that a recorder started now would ask for. */
export function wishedPorts(home: Home, settings: Config): StartOrder['ports'] {
  const saved = readAddress(home);
  function wish(name: keyof Ports): PortWish {
    const chosen = settings[`${name}_port`];
    if (chosen !== undefined) return { port: chosen, setBy: originOf(`${name}_port`, home) };
    return { port: saved && !saved.fixed[name] ? saved.ports[name] : DEFAULT_PORTS[name], setBy: null };
  }
  return { proxy: pinnedPort(home, settings) ?? wish('proxy'), api: wish('api') };
}

/** Codex would wait forever at the port that its config names, or send its credentials to whatever has it. */
function pinnedPort(home: Home, settings: Config): PortWish | null {
  const pointer = findPointer(home, settings);
  if (!pointer) return null;
  const { port } = pointer;
  if ((settings.proxy_port ?? port) === port) return { port, setBy: nameOf(pointer) };
  throw new UserError(
    `${originOf('proxy_port', home)} is ${settings.proxy_port}, but ${nameOf(pointer)} names port ${port}. ` +
      'Undo that line first; `blackbox up --desktop` then prints the new one.',
  );
}

/** A run needs no such route, so it goes on. */
function leaveClosed(error: unknown): undefined {
  say(`The route for Codex Desktop is closed. ${messageOf(error)}`);
}

/** It answers once it has let go of its ports and its files. `null` where another command stopped it first. */
function stopRecorder(
  recorder: RecorderClient,
  { force, final }: Record<'force' | 'final', boolean>,
): Promise<StopAnswer | null> {
  const path = `/api/recorder?pid=${recorder.health.pid}&force=${force}&final=${final}`;
  return recorder.call<StopAnswer>('DELETE', path).catch(() => null);
}

// Of several commands that start one at once, the recorder that gets the lock serves them all.
async function startRecorder(
  home: Home,
  wishes: Pick<StartOrder, 'ports' | 'open'>,
): Promise<RecorderClient> {
  createHome(home);
  const deadline = performance.now() + PATIENCE_MS;

  while (performance.now() < deadline) {
    const resident = readAddress(home)?.resident ?? false;
    const order: StartOrder = { folder: home.folder, resident, ...wishes };
    const report = await spawnRecorder(home, order);
    // In a folder that cannot be written there is no lock, and the second of two fails on the ports.
    if (report.outcome === 'failed' && !(await findRecorder(home)))
      throw new UserError(`The recorder cannot start. ${report.message}`);

    const respawnAt = performance.now() + RESPAWN_MS;
    do {
      const recorder = await findRecorder(home);
      if (recorder && report.outcome === 'listening') announceMoves(order, recorder.ports);
      if (recorder) return recorder;
      await sleep(POLL_MS);
    } while (performance.now() < respawnAt);
  }
  throw notAnswering(home);
}

async function isLocked(home: Home): Promise<boolean> {
  return existsSync(home.lock) && (await loadStore()).isLocked(home.lock);
}

/** Loaded late, since a `run` that finds its recorder has no use for SQLite. */
function loadStore(): Promise<typeof import('@blackbox/core/store/database')> {
  return import('@blackbox/core/store/database');
}

function notAnswering(home: Home): UserError {
  const port = readAddress(home)?.ports.api ?? DEFAULT_PORTS.api;
  return new UserError(
    `A recorder holds ${home.lock} but does not answer on port ${port}, which ${holderOfPort(port)} has. ` +
      'End the blackbox-recorder process with kill, and try again.',
  );
}

function announceMoves(order: StartOrder, ports: Ports): void {
  for (const name of PORT_NAMES) {
    const wished = order.ports[name].port;
    if (wished !== ANY_PORT && ports[name] !== wished)
      say(`Port ${wished} is taken, so the ${name === 'api' ? 'API' : name} has moved to ${ports[name]}.`);
  }
}
