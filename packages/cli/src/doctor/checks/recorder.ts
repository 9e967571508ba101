import { readAddress } from '@blackbox/core/home/address';
import { plural } from '@blackbox/core/model/format';
import type { RecorderState } from '@blackbox/core/recorder/protocol';
import { fits } from '../../stack/recorder.ts';
import { type Check, failed, ok, skipped, warning } from '../check.ts';

export const recorder: Check = {
  name: 'recorder',
  async run(machine) {
    const { home } = machine;
    const client = await machine.recorder();
    if (!client) {
      return readAddress(home)?.resident
        ? failed(
            '`up` started it, but it does not answer.',
            `Run \`blackbox up\`; ${home.log} may say why it ended.`,
          )
        : skipped('It is not running; `run` starts it.');
    }

    const { problems, live_runs: runs } = await client.call<RecorderState>('GET', '/api/recorder');
    if (problems.length > 0) return failed(problems.join(' '), `See ${home.log}.`);

    const detail = `${client.health.version}, pid ${client.health.pid}, ${plural(runs.length, 'live run')}`;
    return fits(client, await machine.settings())
      ? ok(detail)
      : warning(
          `${detail}: not the version or the ports now asked for.`,
          'Run `blackbox up` when no run is live.',
        );
  },
};
