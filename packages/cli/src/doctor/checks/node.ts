import { isOlder } from '@blackbox/core/model/version';
import { type Check, failed, ok } from '../check.ts';

const OLDEST = '20.19';

export const node: Check = {
  name: 'node',
  run: () =>
    isOlder(process.versions.node, OLDEST)
      ? failed(`Node ${process.versions.node} is too old.`, `Install Node ${OLDEST} or later.`)
      : ok(`${process.versions.node} on ${process.platform}`),
};
