import type { Config } from '@blackbox/core/home/config-schema';
import type { Home } from '@blackbox/core/home/paths';
import { UserError } from '@blackbox/core/model/errors';
import { isProxyUrl } from '@blackbox/core/model/route';
import type { Opening } from '@blackbox/core/recorder/protocol';
import { baseUrlIn, type Detour, withBaseUrl } from '../codex/base-urls.ts';
import { type CodexConfig, loadConfig } from '../codex/config.ts';
import { contextWindows } from '../codex/context-windows.ts';
import { findInstallation, type Installation } from '../codex/installation.ts';
import { UnreadableConfig } from '../codex/layers.ts';
import { accountOf } from '../codex/login.ts';
import { networkSettings } from '../codex/network.ts';
import { followsWorkspace } from '../codex/residency.ts';
import { CannotRecord, routeProviders } from '../codex/routing.ts';
import { tokenize } from '../codex/tokens.ts';
import { detourOf, readRoute, type SavedRoute } from './saved-route.ts';

/** The upstream's URL had a secret, which only a recorder that was given it still knows. */
export class SecretNotSaved extends UserError {}

const NO_ARGUMENTS = tokenize([]);

/** Where traffic that belongs to no run should go now. `undefined` leaves its paths closed. */
export async function wantedOpening(home: Home, settings: Config): Promise<Opening | undefined> {
  const saved = readRoute(home);
  if (saved?.isOpen) return desktopOpening(home, settings, saved);

  const { upstream: baseUrl } = settings;
  if (baseUrl === undefined) return undefined;
  return { route: { upstream: { baseUrl, ...networkSettings(baseUrl, process.env, process.cwd()) } } };
}

/** The route that `run` would give the saved provider, had Codex's config not been pointed here. */
export async function desktopOpening(home: Home, settings: Config, saved: SavedRoute): Promise<Opening> {
  const detour = detourOf(saved, settings);
  const { codex, config } = await readCodex(home, saved.codexHome, detour);
  const isChosen = saved.chosen !== null || settings.upstream !== undefined;
  if (isChosen && detour) config.settings = withBaseUrl(config.settings, saved.provider, detour.baseUrl);
  if (!detour && (isChosen || isProxyUrl(baseUrlIn(config.settings, saved.provider) ?? '', saved.port))) {
    throw new SecretNotSaved(
      `The upstream ${(saved.chosen ?? saved.earlier)?.url} had a password or a query, which Blackbox does not save. ` +
        `Set \`upstream\` to the whole URL in ${home.config}, and run \`blackbox up --desktop\`.`,
    );
  }

  config.settings.model_provider = saved.provider;
  const [routings, windows] = await Promise.all([
    routeProviders(codex, config, NO_ARGUMENTS).catch(withoutRunAdvice),
    contextWindows(codex, config.settings),
  ]);
  const routing = routings.find(({ selected }) => selected);
  if (!routing) {
    throw new UserError(
      `Codex no longer defines the provider "${saved.provider}". Run \`blackbox up --desktop\`.`,
    );
  }

  // A run's login stays what it was, but this route outlives any login.
  const onlyAccount = followsWorkspace(routing.provider) ? accountOf(codex, config.login) : undefined;
  return { route: { ...routing.route, onlyAccount }, windows, codexHome: codex.home };
}

/** Codex as Desktop starts it: with no flags, and in no project. */
export async function readCodex(
  home: Home,
  codexHome: string,
  detour?: Detour,
): Promise<{ codex: Installation; config: CodexConfig }> {
  const codex = findInstallation({
    command: 'codex',
    env: { ...process.env, CODEX_HOME: codexHome },
    cwd: process.cwd(),
    cacheFolder: home.cache,
    detour,
  });
  try {
    return {
      codex,
      config: await loadConfig(codex, { tokens: NO_ARGUMENTS, project: '/', isHeadless: false }),
    };
  } catch (error) {
    if (!(error instanceof UnreadableConfig)) throw error;
    throw new UserError(`${error.message}. Correct it; starting \`codex\` shows the line.`);
  }
}

function withoutRunAdvice(error: unknown): never {
  throw error instanceof CannotRecord ? new UserError(`Cannot route Codex Desktop: ${error.why}.`) : error;
}
