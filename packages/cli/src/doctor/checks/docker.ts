import { networkFor } from '../../stack/engine.ts';
import { type Check, failed, ok, skipped } from '../check.ts';

export const docker: Check = {
  name: 'docker',
  async run(machine) {
    const engine = await machine.engine();
    if (!('absent' in engine))
      return ok(`${engine.version} on ${engine.system}, ${networkFor(engine)} network`);

    return machine.stack().services.length > 0
      ? failed(`${engine.absent}, though \`up\` started containers.`, 'Start Docker, and run `blackbox up`.')
      : skipped(`${engine.absent}. Only Prometheus and Grafana need it.`);
  },
};
