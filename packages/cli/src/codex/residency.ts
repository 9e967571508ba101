import { asObject, asText } from '@blackbox/core/model/json';
import { askAppServer } from './app-server.ts';
import { remember } from './cache.ts';
import type { CodexConfig } from './config.ts';
import { DEFAULT_UPSTREAMS } from './defaults.ts';
import type { Installation } from './installation.ts';
import { accountOverrides, loginFile } from './login.ts';
import type { Provider } from './providers.ts';

/** Where a ChatGPT workspace's model traffic must go. Behind a proxy, Codex no longer sees to that. */
export type Residency =
  | { type: 'none' }
  | { type: 'workspace'; origin: string; region: string | null }
  | { type: 'unknown'; reason: string };

export interface Destination {
  baseUrl: string;
  headers?: Record<string, string>;
}

const ROUTING_HEADER = 'x-openai-account-routing-override';
const INVALID_REQUEST = -32_600;
const MAX_AGE_MS = 60 * 60 * 1000;

/** Codex gives up after 15 s. A run that has selected another provider should not wait for that. */
const TIMEOUT_MS = { selected: 20_000, other: 3_000 };

export function followsWorkspace({ isFirstParty, baseUrl }: Provider): boolean {
  return isFirstParty && (baseUrl === null || baseUrl.endsWith('/backend-api/codex'));
}

export async function findResidency(
  codex: Installation,
  config: CodexConfig,
  need: keyof typeof TIMEOUT_MS,
): Promise<Residency> {
  if (config.login === 'key') return { type: 'none' };

  const overrides = accountOverrides(config.settings);
  return remember(codex, {
    topic: 'residency',
    files: [...config.files, loginFile(codex)],
    inputs: overrides,
    maxAgeMs: MAX_AGE_MS,
    ask: () => askForResidency(codex, overrides, TIMEOUT_MS[need]),
    mayKeep: ({ type }) => type !== 'unknown' && config.login !== 'hidden',
  });
}

/** Where Codex alone would send this provider's requests under a ChatGPT login. */
export function chatgptDestination(
  provider: Provider,
  residency: Residency,
  config: CodexConfig,
): Destination {
  const baseUrl = provider.baseUrl ?? DEFAULT_UPSTREAMS.chatgpt;
  if (residency.type !== 'workspace' || !followsWorkspace(provider)) return { baseUrl };

  const { origin, pathname } = new URL(baseUrl);
  const accountUrl = asText(config.settings.chatgpt_base_url) ?? DEFAULT_UPSTREAMS.chatgptAccount;
  const ownOrigins = [residency.origin, URL.canParse(accountUrl) ? new URL(accountUrl).origin : null];
  if (baseUrl !== DEFAULT_UPSTREAMS.chatgpt && !ownOrigins.includes(origin)) return { baseUrl };

  const moved = { baseUrl: residency.origin + pathname };
  return residency.region ? { ...moved, headers: { [ROUTING_HEADER]: residency.region } } : moved;
}

async function askForResidency(
  codex: Installation,
  overrides: string[],
  timeoutMs: number,
): Promise<Residency> {
  const [account] = await askAppServer(codex, {
    // Codex looks the workspace up only while its own provider is selected.
    overrides: [...overrides, 'model_provider="openai"'],
    calls: [{ method: 'account/read', params: {} }],
    timeoutMs,
  });

  const error = account?.error;
  // A version that knows nothing of residency answers so when the login has no email address.
  if (error && error.code !== INVALID_REQUEST) return { type: 'unknown', reason: error.message };

  const routing = asObject(account?.result.workspaceRouting);
  const origin = asText(routing.backendOrigin);
  const region = asText(routing.accountRoutingOverride);
  if (!origin) return { type: 'none' };
  return { type: 'workspace', origin, region: region === 'NO_CONSTRAINT' ? null : region };
}
