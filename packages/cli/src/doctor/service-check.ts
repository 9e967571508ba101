import { type Container, findContainer } from '../stack/containers.ts';
import { SERVICES, type Service } from '../stack/services.ts';
import { type Check, type Machine, type Outcome, skipped } from './check.ts';

/** A check that means something only while a service that `up` started is running. */
export function serviceCheck(
  name: string,
  service: Service,
  run: (container: Container, machine: Machine) => Promise<Outcome>,
): Check {
  return {
    name,
    async run(machine) {
      const engine = await machine.engine();
      const isExpected = !('absent' in engine) && machine.stack().services.includes(service);
      const container = isExpected ? await findContainer(engine, machine.home, service) : null;
      return container?.state === 'running'
        ? run(container, machine)
        : skipped(`${SERVICES[service].title} is not running.`);
    },
  };
}
