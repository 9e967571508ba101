import { findContainer, logOf } from '../../stack/containers.ts';
import type { Service } from '../../stack/services.ts';
import { complaintIn } from '../../stack/tool.ts';
import { type Check, failed, ok, skipped } from '../check.ts';

export function container(service: Service): Check {
  return {
    name: service,
    async run(machine) {
      const engine = await machine.engine();
      if ('absent' in engine) return skipped('It needs Docker.');
      if (!machine.stack().services.includes(service)) return skipped('`up` has not started it.');

      const found = await findContainer(engine, machine.home, service);
      if (!found)
        return failed('It has no container.', 'Run `blackbox up`, which starts it or says why it cannot.');

      const state = found.state === 'running' ? (found.health ?? found.state) : found.state;
      if (found.state === 'running' && state !== 'unhealthy') return ok(`${found.image}, ${state}`);
      return failed(
        `Its container is ${state}: ${complaintIn(await logOf(found))}`,
        `See \`docker logs ${found.name}\`, and run \`blackbox up\`.`,
      );
    },
  };
}
