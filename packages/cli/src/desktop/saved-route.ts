import type { Config } from '@blackbox/core/home/config-schema';
import { readTextIfPresent, writeAtomically } from '@blackbox/core/home/files';
import { createHome, type Home } from '@blackbox/core/home/paths';
import { asNumber, asObject, asText, parseJson } from '@blackbox/core/model/json';
import type { Detour } from '../codex/base-urls.ts';

export interface SavedUrl {
  url: string;
  /** False where it lost a password or a query, which are never stored. */
  isWhole: boolean;
}

/** What Codex's config no longer says once it points at the proxy. */
export interface SavedRoute {
  port: number;
  codexHome: string;
  provider: string;
  /** The base URL that the user's `config.toml` had. */
  earlier: SavedUrl | null;
  /** The `upstream` setting that took its place. */
  chosen: SavedUrl | null;
  /** From `up --desktop` until `down` after the undo: every recorder starts with the route open. */
  isOpen: boolean;
}

export function readRoute(home: Home): SavedRoute | null {
  const saved = asObject(parseJson(readTextIfPresent(home.desktop) ?? ''));
  const port = asNumber(saved.port);
  const codexHome = asText(saved.codexHome);
  const provider = asText(saved.provider);
  if (port === null || codexHome === null || provider === null) return null;

  const [earlier, chosen] = [readUrl(saved.earlier), readUrl(saved.chosen)];
  return { port, codexHome, provider, earlier, chosen, isOpen: saved.isOpen === true };
}

export function saveRoute(home: Home, route: SavedRoute): void {
  createHome(home);
  writeAtomically(home.desktop, `${JSON.stringify(route)}\n`);
}

export function toSavedUrl(whole: string | null | undefined): SavedUrl | null {
  if (!whole) return null;
  const url = new URL(whole);
  if (!url.username && !url.password && !url.search && !url.hash) return { url: whole, isWhole: true };
  return { url: url.origin + url.pathname, isWhole: false };
}

/** `undefined` where nothing is saved, or the upstream needs a secret that no setting gives. */
export function detourOf(route: SavedRoute | null, { upstream }: Config): Detour | undefined {
  if (!route) return undefined;
  const { port, provider } = route;
  const saved = route.chosen ?? route.earlier;
  if (upstream === undefined && saved?.isWhole === false) return undefined;
  return { port, provider, baseUrl: upstream ?? saved?.url };
}

function readUrl(value: unknown): SavedUrl | null {
  const { url, isWhole } = asObject(value);
  return typeof url === 'string' ? { url, isWhole: isWhole === true } : null;
}
