import { existsSync } from 'node:fs';
import { messageOf } from '@blackbox/core/model/errors';
import { loadSettings } from '../../settings.ts';
import { remoteWriteFrom } from '../../stack/remote-write.ts';
import { type Check, failed, ok } from '../check.ts';

export const settings: Check = {
  name: 'settings',
  async run({ home }) {
    try {
      remoteWriteFrom(home, await loadSettings(home));
    } catch (error) {
      return failed(messageOf(error), 'Correct the setting, or remove it.');
    }
    return ok(existsSync(home.config) ? home.config : 'There is no config.toml, and none is needed.');
  },
};
