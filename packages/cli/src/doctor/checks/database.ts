import { existsSync, statSync } from 'node:fs';
import { UserError } from '@blackbox/core/model/errors';
import { formatBytes } from '@blackbox/core/model/format';
import { damageNotices } from '@blackbox/core/store/damage';
import { type Check, ok, skipped } from '../check.ts';

// Reading every page of a larger one would hold up the other checks.
const LARGEST_CHECKED = 256 * 1024 * 1024;

export const database: Check = {
  name: 'database',
  async run({ home }) {
    if (!existsSync(home.database)) return skipped('Nothing has been recorded yet.');
    // Beside a live recorder, the newest records are in the log.
    const size =
      statSync(home.database).size + (statSync(`${home.database}-wal`, { throwIfNoEntry: false })?.size ?? 0);
    const store = (await import('@blackbox/core/store/database')).openForReading(home.database);
    try {
      if (store.fault) throw store.fault;
      if (size <= LARGEST_CHECKED) store.checkPages();
    } finally {
      store.close();
    }

    const [notice] = damageNotices(home.folder);
    if (notice) throw new UserError(notice);
    return ok(`${formatBytes(size)}, ${size <= LARGEST_CHECKED ? 'and sound' : 'too large to check whole'}`);
  },
};
