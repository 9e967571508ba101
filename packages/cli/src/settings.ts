import { existsSync } from 'node:fs';
import type { Config } from '@blackbox/core/home/config-schema';
import type { Home } from '@blackbox/core/home/paths';

/** The checker is slow to load, so it is loaded only where there is something to check. */
export async function loadSettings(home: Home): Promise<Config> {
  const hasVariables = Object.keys(process.env).some(
    (name) => name.startsWith('BLACKBOX_') && name !== 'BLACKBOX_HOME',
  );
  if (!hasVariables && !existsSync(home.config)) return {};
  return (await import('@blackbox/core/home/config')).readSettings(home);
}

/** Where a setting that is in force came from, for an error to name. */
export function originOf(key: keyof Config, home: Home): string {
  const variable = `BLACKBOX_${key.toUpperCase()}`;
  return process.env[variable]?.trim() ? variable : `${key} in ${home.config}`;
}
