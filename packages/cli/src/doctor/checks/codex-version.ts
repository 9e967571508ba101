import { isOlder } from '@blackbox/core/model/version';
import { findExecutable } from '../../codex/executable.ts';
import { versionOf } from '../../codex/installation.ts';
import { type Check, failed, ok, warning } from '../check.ts';

const OLDEST_TESTED = '0.135.0';
const FIX = 'Run `npm install -g @openai/codex`.';

export const codexVersion: Check = {
  name: 'codex',
  async run() {
    const place = { env: process.env, cwd: process.cwd() };
    const executable = findExecutable('codex', place.env, place.cwd);
    const version = await versionOf({ executable, ...place });

    if (!version) return failed(`${executable} does not print its version.`, FIX);
    return isOlder(version, OLDEST_TESTED)
      ? warning(`${version} is older than ${OLDEST_TESTED}, the oldest that Blackbox is tested with.`, FIX)
      : ok(`${version} at ${executable}`);
  },
};
