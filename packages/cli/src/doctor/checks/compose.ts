import { findCompose } from '../../stack/compose.ts';
import { type Check, ok, skipped } from '../check.ts';

export const compose: Check = {
  name: 'compose',
  async run(machine) {
    if ('absent' in (await machine.engine())) return skipped('It needs Docker.');
    const { command, version } = await findCompose();
    return ok(`${command.join(' ')} ${version}`);
  },
};
