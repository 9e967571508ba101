import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { EXIT, UserError } from '@blackbox/core/model/errors';
import { asArray, asObject, type JsonObject } from '@blackbox/core/model/json';
import { askAppServer } from './app-server.ts';
import { remember } from './cache.ts';
import type { Installation } from './installation.ts';
import { type Layer, requirementsLayer } from './layers.ts';
import { type Login, loginFile } from './login.ts';

const MDM_FOLDER = '/Library/Managed Preferences';
const MDM_FILE = 'com.openai.codex.plist';
const MAX_AGE_MS = 30 * 60 * 1000;
const TIMEOUT_MS = 20_000;

/** By the name that Codex gives the layer. */
const SOURCES: Record<string, Omit<Layer, 'settings'>> = {
  enterpriseManaged: { source: "your workspace's cloud config" },
  mdm: { source: "this device's MDM profile" },
  legacyManagedConfigTomlFromMdm: { source: "this device's MDM profile", enforced: true },
};

/** The layers that come from a workspace's cloud bundle or from macOS MDM. Only Codex can fetch them. */
export async function remoteLayers(
  codex: Installation,
  login: Login,
  configFiles: string[],
  overrides: string[],
): Promise<Layer[]> {
  const profiles = [join(MDM_FOLDER, MDM_FILE), join(MDM_FOLDER, codex.env.USER ?? '', MDM_FILE)];
  const hasAdministrator =
    login === 'workspace' || login === 'hidden' || profiles.some((path) => existsSync(path));
  if (!hasAdministrator) return [];

  return remember(codex, {
    topic: 'policy',
    files: [
      ...configFiles,
      ...profiles,
      loginFile(codex),
      join(codex.home, 'cloud-config-bundle-cache.json'),
    ],
    inputs: overrides,
    maxAgeMs: MAX_AGE_MS,
    ask: () => askForLayers(codex, overrides),
    // Userinfo or a query in a URL can be a credential.
    mayKeep: (layers) => login !== 'hidden' && !/[@?]/.test(JSON.stringify(layers)),
  });
}

async function askForLayers(codex: Installation, overrides: string[]): Promise<Layer[]> {
  const [config, requirements] = await askAppServer(codex, {
    overrides,
    calls: [
      { method: 'config/read', params: { includeLayers: true } },
      { method: 'configRequirements/read' },
    ],
    timeoutMs: TIMEOUT_MS,
  });

  const error = config?.error ?? requirements?.error;
  if (error) {
    throw new UserError(
      `Cannot tell where your organisation sends Codex's traffic: ${error.message}. ` +
        'Check that `codex` starts by itself, then try again.',
      EXIT.blackboxFailed,
    );
  }

  // Codex lists the strongest first.
  const layers = asArray(config?.result.layers).toReversed().map(asObject).flatMap(toLayer);
  const { modelProvider, modelProviders, chatgptBaseUrl } = asObject(requirements?.result.requirements);
  const settings = routingSettings({
    model_provider: modelProvider,
    model_providers: modelProviders,
    chatgpt_base_url: chatgptBaseUrl,
  });
  return [...layers, requirementsLayer({ source: "your organisation's requirements", settings })];
}

function toLayer({ name, config }: JsonObject): Layer[] {
  const origin = SOURCES[String(asObject(name).type)];
  return origin ? [{ ...origin, settings: routingSettings(asObject(config)) }] : [];
}

/** Leaves out tokens, headers and all else that must not reach the cache. */
function routingSettings(settings: JsonObject): JsonObject {
  const providers = Object.entries(asObject(settings.model_providers)).map(([id, provider]) => {
    const { name, base_url, requires_openai_auth, aws } = asObject(provider);
    return [id, { name, base_url: base_url ?? undefined, requires_openai_auth, aws: aws ? {} : undefined }];
  });
  const { model_provider, oss_provider, openai_base_url, chatgpt_base_url, model_context_window } = settings;
  return {
    model_provider,
    oss_provider,
    openai_base_url,
    chatgpt_base_url,
    model_context_window,
    model_providers: Object.fromEntries(providers),
  };
}
