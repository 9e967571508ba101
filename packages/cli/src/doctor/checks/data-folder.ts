import { accessSync, constants, existsSync, statfsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { OPEN_TO_OTHERS } from '@blackbox/core/home/paths';
import { formatBytes } from '@blackbox/core/model/format';
import { type Check, failed, ok, warning } from '../check.ts';

const LITTLE_SPACE = 200 * 1024 * 1024;

export const dataFolder: Check = {
  name: 'data-folder',
  run({ home: { folder } }) {
    let nearest = folder;
    while (!existsSync(nearest)) nearest = dirname(nearest);

    if (!isWritableFolder(nearest))
      return failed(
        `${nearest} is not a folder that you can write to.`,
        'Set BLACKBOX_HOME to a folder of your own.',
      );
    if (nearest !== folder) return ok(`${folder} will be made on first use.`);
    if (statSync(folder).mode & OPEN_TO_OTHERS)
      return warning(`Other users can open ${folder}.`, 'Run `chmod 700` on it.');

    const { bavail, bsize } = statfsSync(folder);
    const detail = `${folder}, with ${formatBytes(bavail * bsize)} free`;
    return bavail * bsize < LITTLE_SPACE
      ? warning(detail, 'Free some space: a full disk costs records.')
      : ok(detail);
  },
};

function isWritableFolder(path: string): boolean {
  try {
    accessSync(path, constants.W_OK | constants.X_OK);
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}
