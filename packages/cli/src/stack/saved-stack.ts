import { join } from 'node:path';
import { readTextIfPresent, writeAtomically } from '@blackbox/core/home/files';
import type { Home } from '@blackbox/core/home/paths';
import { asArray, asNumber, asObject, asText, parseJson } from '@blackbox/core/model/json';
import type { Network } from './engine.ts';
import { SERVICE_NAMES, SERVICES, type Service } from './services.ts';

export interface ServicePort {
  port: number;
  /** Set by the user, and so no guide once that setting is gone. */
  fixed: boolean;
}

/** What the last `up` did. It outlives `down`, so that a port that had to move stays where it went. */
export interface SavedStack {
  /** Those that `up` was asked for. None before the first `up`, and after `down`. */
  services: Service[];
  network: Network;
  ports: Record<Service, ServicePort>;
  /** Where samples are sent, without its secrets. */
  remoteWrite: string | null;
}

export function readStack(home: Home): SavedStack {
  const saved = asObject(parseJson(readTextIfPresent(pathIn(home)) ?? ''));
  function portOf(service: Service): ServicePort {
    const { port, fixed } = asObject(asObject(saved.ports)[service]);
    return { port: asNumber(port) ?? SERVICES[service].defaultPort, fixed: fixed === true };
  }
  return {
    services: SERVICE_NAMES.filter((service) => asArray(saved.services).includes(service)),
    network: saved.network === 'bridge' ? 'bridge' : 'host',
    ports: { prometheus: portOf('prometheus'), grafana: portOf('grafana') },
    remoteWrite: asText(saved.remoteWrite),
  };
}

export function saveStack(home: Home, stack: SavedStack): void {
  writeAtomically(pathIn(home), `${JSON.stringify(stack)}\n`);
}

function pathIn(home: Home): string {
  return join(home.stack, 'stack.json');
}
