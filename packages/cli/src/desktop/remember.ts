import type { Config } from '@blackbox/core/home/config-schema';
import type { Home } from '@blackbox/core/home/paths';
import { UserError } from '@blackbox/core/model/errors';
import { asText } from '@blackbox/core/model/json';
import { isProxyUrl } from '@blackbox/core/model/route';
import { baseUrlIn, providersAtProxy } from '../codex/base-urls.ts';
import { codexHomeOf } from '../codex/home.ts';
import { readLayer } from '../codex/layers.ts';
import { listProviders } from '../codex/providers.ts';
import { readCodex } from './opening.ts';
import { configFileIn, nameOf, settingsIn } from './pointer.ts';
import { readRoute, type SavedRoute, toSavedUrl } from './saved-route.ts';

/** The route to save for a proxy on `port`: from Codex's config, or as saved where that points here already. */
export async function routeToRemember(home: Home, settings: Config, port: number): Promise<SavedRoute> {
  const saved = readRoute(home);
  const chosen = toSavedUrl(settings.upstream);
  // Were it to follow another provider or Codex home now, this one's credentials would go to that upstream.
  if (saved && isInUse(saved)) return { ...saved, chosen: chosen ?? saved.chosen };

  const codexHome = codexHomeOf(process.env, process.cwd());
  const file = configFileIn(codexHome);
  const provider = await routableProvider(home, codexHome);
  const route = { port, codexHome, provider, chosen, isOpen: false };

  const baseUrl = baseUrlIn(readLayer(file).settings, provider);
  if (!isProxyUrl(baseUrl ?? '', port)) return { ...route, earlier: toSavedUrl(baseUrl) };
  if (chosen) return { ...route, earlier: null };
  throw new UserError(
    `Blackbox does not know the upstream: ${nameOf({ file, provider })} names its own proxy already. ` +
      'Put back what was there, run this again, and then add the line; or set BLACKBOX_UPSTREAM.',
  );
}

export function isInUse({ codexHome, port, provider }: SavedRoute): boolean {
  return providersAtProxy(settingsIn(configFileIn(codexHome)), port).includes(provider);
}

async function routableProvider(home: Home, codexHome: string): Promise<string> {
  const { codex, config } = await readCodex(home, codexHome);
  const id = asText(config.settings.model_provider) ?? 'openai';
  const provider = listProviders(config, id, codex.env).find((listed) => listed.id === id);

  const local = provider?.kind === 'local' ? 'config.toml cannot set its base URL' : null;
  const obstacle = provider ? (provider.obstacle ?? local) : 'it is selected but not defined';
  if (obstacle === null) return id;
  throw new UserError(
    `Cannot route provider "${id}" for Codex Desktop: ${obstacle}. Select another model_provider in ${configFileIn(codexHome)}.`,
  );
}
