import { join } from 'node:path';
import { readAddress } from '@blackbox/core/home/address';
import type { Config } from '@blackbox/core/home/config-schema';
import type { Home } from '@blackbox/core/home/paths';
import type { JsonObject } from '@blackbox/core/model/json';
import { providersAtProxy } from '../codex/base-urls.ts';
import { codexHomeOf } from '../codex/home.ts';
import { readLayer } from '../codex/layers.ts';
import { readRoute } from './saved-route.ts';

/** A base URL in Codex's `config.toml` that names the proxy. */
export interface Pointer {
  file: string;
  provider: string;
  port: number;
}

export function configFileIn(codexHome: string): string {
  return join(codexHome, 'config.toml');
}

/** That of this shell's Codex, and that of the Codex which `up --desktop` saw. */
export function codexConfigs(home: Home): { file: string; settings: JsonObject }[] {
  const homes = [readRoute(home)?.codexHome ?? [], codexHomeOf(process.env, process.cwd())].flat();
  return [...new Set(homes)].map(configFileIn).map((file) => ({ file, settings: settingsIn(file) }));
}

export function pointerTo(port: number, home: Home): Pointer | null {
  for (const { file, settings } of codexConfigs(home)) {
    const [provider] = providersAtProxy(settings, port);
    if (provider !== undefined) return { file, provider, port };
  }
  return null;
}

/** Only where the user has set the route up: otherwise that port may be a gateway of their own. */
export function findPointer(home: Home, { upstream }: Config): Pointer | null {
  const port = readRoute(home)?.port ?? (upstream && readAddress(home)?.ports.proxy);
  return port ? pointerTo(port, home) : null;
}

export function nameOf({ file, provider }: Pick<Pointer, 'file' | 'provider'>): string {
  return `${provider === 'openai' ? 'openai_base_url' : `the base_url of provider "${provider}"`} in ${file}`;
}

/** Codex does not start on a file that it cannot read, so such a one points nowhere. */
export function settingsIn(file: string): JsonObject {
  try {
    return readLayer(file).settings;
  } catch {
    return {};
  }
}
