import { originOf } from '../../settings.ts';
import { findContainer } from '../../stack/containers.ts';
import { tryPort } from '../../stack/ports.ts';
import { SERVICE_NAMES } from '../../stack/services.ts';
import { type Check, type Machine, ok } from '../check.ts';

const PORT_SETTINGS = ['proxy_port', 'api_port', 'prometheus_port', 'grafana_port'] as const;

/** Only a port that the user set can be in the way, since a default moves. */
export const ports: Check = {
  name: 'ports',
  async run(machine) {
    const settings = await machine.settings();
    const held = await portsHeld(machine);

    for (const key of PORT_SETTINGS) {
      const port = settings[key];
      if (port !== undefined && !held.includes(port))
        await tryPort({ port, setBy: originOf(key, machine.home) });
    }
    return ok(held.length > 0 ? `Blackbox holds ${held.join(', ')}.` : 'None is in the way.');
  },
};

async function portsHeld(machine: Machine): Promise<number[]> {
  const held = Object.values((await machine.recorder())?.ports ?? {});
  const engine = await machine.engine();
  if ('absent' in engine || machine.stack().services.length === 0) return held;

  for (const service of SERVICE_NAMES) {
    const container = await findContainer(engine, machine.home, service);
    if (container?.state === 'running') held.push(container.port);
  }
  return held;
}
