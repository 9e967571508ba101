import { EXIT, UserError } from '@blackbox/core/model/errors';
import { asObject, asText, type JsonObject } from '@blackbox/core/model/json';
import type { CodexConfig } from './config.ts';
import { LOCAL_PROVIDERS, localUrl, sharedLocalUrl } from './local-models.ts';
import { hasOption, optionValue, type Tokens } from './tokens.ts';

export interface Provider {
  id: string;
  /** Each kind has its own way to be given a URL. */
  kind: 'openai' | 'custom' | 'local';
  /** Null leaves it to the login. */
  baseUrl: string | null;
  /** Codex treats it as OpenAI's own, and signs its requests with the login. */
  isFirstParty: boolean;
  queryNames: string[];
  /** Why its traffic cannot be recorded. */
  obstacle: string | null;
  /** The administrator's layer that sets its base URL, where one does. */
  fixedBy: string | null;
}

const BEDROCK_IDS = ['amazon-bedrock', 'amazon-bedrock-runtime'];
const RESERVED_IDS: string[] = ['openai', ...LOCAL_PROVIDERS, ...BEDROCK_IDS];
const SIGNED_FOR_AWS = 'its requests are signed for an AWS host, and a proxy would break the signature';

/** The id of the provider that a new session would use. */
export function selectedProvider(
  { settings, enforced }: CodexConfig,
  tokens: Tokens,
  env: NodeJS.ProcessEnv,
): string {
  const isRequired = enforced.some((layer) => asText(layer.settings.model_provider));
  if (isRequired || !hasOption(tokens, 'oss')) return asText(settings.model_provider) ?? 'openai';

  const named = optionValue(tokens, 'local-provider') ?? asText(settings.oss_provider);
  if (named) return named;
  // With one URL for both, the choice changes nothing; `exec` refuses to choose.
  if (sharedLocalUrl(env) || tokens.subcommands[0] === 'exec') return 'ollama';
  throw new UserError(
    'With --oss alone, Codex picks a local server after its route is fixed. ' +
      'Add --local-provider ollama or --local-provider lmstudio.',
    EXIT.blackboxFailed,
  );
}

/** Every provider that the run could use: a resumed session brings its own. */
export function listProviders(config: CodexConfig, selectedId: string, env: NodeJS.ProcessEnv): Provider[] {
  const custom = Object.entries(asObject(config.settings.model_providers))
    .filter(([id]) => !RESERVED_IDS.includes(id))
    .map(([id, definition]) => customProvider(id, asObject(definition), config));

  // One variable serves both local providers, so it can stand for only one URL.
  const local = LOCAL_PROVIDERS.filter((id) => id === selectedId || sharedLocalUrl(env)).map((id) =>
    provider(id, 'local', localUrl(id, env)),
  );
  const bedrock = BEDROCK_IDS.map((id) => provider(id, 'custom', null, SIGNED_FOR_AWS));
  return [openaiProvider(config), ...custom, ...local, ...bedrock];
}

/** What a custom provider's table holds. Empty for a built-in one. */
export function definitionOf(id: string, settings: JsonObject): JsonObject {
  return asObject(asObject(settings.model_providers)[id]);
}

function openaiProvider(config: CodexConfig): Provider {
  return {
    ...provider('openai', 'openai', asText(config.settings.openai_base_url)),
    ...enforcedUrl(config, (settings) => settings.openai_base_url),
    isFirstParty: true,
  };
}

function customProvider(id: string, definition: JsonObject, config: CodexConfig): Provider {
  const hasOwnCredential = definition.env_key || definition.experimental_bearer_token || definition.auth;

  return {
    ...provider(id, 'custom', asText(definition.base_url), definition.aws ? SIGNED_FOR_AWS : null),
    ...enforcedUrl(config, (settings) => definitionOf(id, settings).base_url),
    isFirstParty:
      definition.name === 'OpenAI' && definition.requires_openai_auth === true && !hasOwnCredential,
    queryNames: Object.keys(asObject(definition.query_params)),
  };
}

function provider(
  id: string,
  kind: Provider['kind'],
  url: string | null,
  obstacle: string | null = null,
): Provider {
  const baseUrl = url?.trim().replace(/\/+$/, '') ?? null;
  const isUsable = baseUrl === null || (/^https?:\/\//i.test(baseUrl) && URL.canParse(baseUrl));
  const fault = isUsable ? null : 'its base URL is not a valid http:// or https:// URL';
  return {
    id,
    kind,
    baseUrl,
    isFirstParty: false,
    queryNames: [],
    obstacle: obstacle ?? fault,
    fixedBy: null,
  };
}

function enforcedUrl(
  { enforced }: CodexConfig,
  urlIn: (settings: JsonObject) => unknown,
): Pick<Provider, 'obstacle' | 'fixedBy'> | null {
  const layer = enforced.findLast(({ settings }) => typeof urlIn(settings) === 'string');
  if (!layer) return null;
  return {
    obstacle: `its base URL is fixed by ${layer.source}, which beats Blackbox's override`,
    fixedBy: layer.source,
  };
}
