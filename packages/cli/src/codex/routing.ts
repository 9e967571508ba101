import { EXIT, UserError } from '@blackbox/core/model/errors';
import type { Route, Upstream } from '@blackbox/core/model/route';
import type { CodexConfig } from './config.ts';
import { DEFAULT_UPSTREAMS } from './defaults.ts';
import type { Installation } from './installation.ts';
import { networkSettings } from './network.ts';
import { listProviders, type Provider, selectedProvider } from './providers.ts';
import {
  chatgptDestination,
  type Destination,
  findResidency,
  followsWorkspace,
  type Residency,
} from './residency.ts';
import type { Tokens } from './tokens.ts';

interface Routing {
  provider: Provider;
  routeName: string;
  route: Route;
  selected: boolean;
}

/** Codex takes a provider for Azure when its base URL holds one of these, anywhere. */
const AZURE_URL = /(openai|cognitiveservices|aoai)\.azure\.|azure-api\.|azurefd\.|windows\.net\/openai/i;

/** A route for each provider that can have one. The others go direct; the selected one may not. */
export async function routeProviders(
  codex: Installation,
  config: CodexConfig,
  tokens: Tokens,
): Promise<Routing[]> {
  const selectedId = selectedProvider(config, tokens, codex.env);
  const providers = listProviders(config, selectedId, codex.env);
  const residency = await residencyFor(providers, selectedId, codex, config);

  const routings: Routing[] = [];
  for (const provider of providers) {
    const selected = provider.id === selectedId;
    const obstacle = obstacleTo(provider, residency);
    if (obstacle && selected) throw new CannotRecord(`provider "${provider.id}"`, obstacle);
    if (obstacle) continue;

    const route = routeOf(provider, chatgptDestination(provider, residency, config), codex);
    const taken = routings.map((routing) => routing.routeName);
    routings.push({ provider, routeName: routeNameOf(provider, taken), route, selected });
  }
  return routings;
}

export class CannotRecord extends UserError {
  readonly why: string;

  constructor(what: string, why: string) {
    super(
      `Cannot record ${what}: ${why}. To run Codex unrecorded, set BLACKBOX_DISABLE=1.`,
      EXIT.blackboxFailed,
    );
    this.why = why;
  }
}

/** Of a route's upstreams, the one that this login's requests take. */
export function upstreamInUse(route: Route, config: CodexConfig): Upstream {
  return (config.login === 'key' ? null : route.chatgptUpstream) ?? route.upstream;
}

/** Without userinfo or query values. */
export function responsesUrl({ provider, route }: Routing, config: CodexConfig): string {
  const { origin, pathname, searchParams } = new URL(upstreamInUse(route, config).baseUrl);
  const query = [...searchParams.keys(), ...provider.queryNames].map((name) => `${name}=`).join('&');
  return `${origin}${pathname.replace(/\/$/, '')}/responses${query && `?${query}`}`;
}

async function residencyFor(
  providers: Provider[],
  selectedId: string,
  codex: Installation,
  config: CodexConfig,
): Promise<Residency> {
  const followers = providers.filter((provider) => followsWorkspace(provider) && !provider.obstacle);
  if (followers.length === 0) return { type: 'none' };
  return findResidency(codex, config, followers.some(({ id }) => id === selectedId) ? 'selected' : 'other');
}

function obstacleTo(provider: Provider, residency: Residency): string | null {
  if (provider.obstacle || residency.type !== 'unknown' || !followsWorkspace(provider))
    return provider.obstacle;
  return (
    `Codex could not find out which region your ChatGPT workspace must use (${residency.reason}). ` +
    'Check the network and `codex login status`'
  );
}

function routeOf(provider: Provider, forChatgpt: Destination, { env, cwd }: Installation): Route {
  const reach = (destination: Destination): Upstream => ({
    ...destination,
    ...networkSettings(destination.baseUrl, env, cwd),
  });
  const upstream = reach({ baseUrl: provider.baseUrl ?? DEFAULT_UPSTREAMS.apiKey });
  const isSame = forChatgpt.baseUrl === upstream.baseUrl && !forChatgpt.headers;
  return isSame ? { upstream } : { upstream, chatgptUpstream: reach(forChatgpt) };
}

/** The id as one path segment, which looks like Azure to Codex exactly when the provider's own URL does. */
function routeNameOf({ id, baseUrl }: Provider, taken: string[]): string {
  const stem = id.replace(/[^A-Za-z0-9_-]/g, '-').replace(/^_+/, '') || 'provider';
  const mark = AZURE_URL.test(baseUrl ?? '') ? '.openai.azure.route' : '';

  let name = stem + mark;
  for (let count = 2; taken.includes(name); count += 1) name = `${stem}-${count}${mark}`;
  return name;
}
