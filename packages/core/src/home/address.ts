import { asNumber, asObject, parseJson } from '../model/json.ts';
import { readTextIfPresent, writeAtomically } from './files.ts';
import { type Home, unwritable } from './paths.ts';

export const LOOPBACK = '127.0.0.1';

export interface Ports {
  proxy: number;
  api: number;
}

/** Outlives the recorder, so that a port that had to move stays where it went. */
export interface Address {
  ports: Ports;
  /** Which ports were set by the user, and so are no guide once that setting is gone. */
  fixed: Record<keyof Ports, boolean>;
  /** Set from `up` until `down`: the recorder stays, and so does one that takes its place. */
  resident: boolean;
}

export function readAddress(home: Home): Address | null {
  const saved = asObject(parseJson(readTextIfPresent(home.address) ?? ''));
  const proxy = asNumber(asObject(saved.ports).proxy);
  const api = asNumber(asObject(saved.ports).api);
  if (proxy === null || api === null) return null;

  const fixed = asObject(saved.fixed);
  return {
    ports: { proxy, api },
    fixed: { proxy: fixed.proxy === true, api: fixed.api === true },
    resident: saved.resident === true,
  };
}

export function saveAddress(home: Home, address: Address): void {
  try {
    writeAtomically(home.address, `${JSON.stringify(address)}\n`);
  } catch (error) {
    // On a full or read-only disk, commands still find a recorder that is where the last one was.
    const saved = readAddress(home)?.ports;
    if (saved?.proxy !== address.ports.proxy || saved.api !== address.ports.api)
      throw unwritable(home, error);
  }
}
