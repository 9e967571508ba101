import { DEFAULT_UPSTREAMS } from './defaults.ts';

export const LOCAL_PROVIDERS = ['ollama', 'lmstudio'] as const;
type LocalProvider = (typeof LOCAL_PROVIDERS)[number];

/** What `--oss` runs where no model is named. */
export const DEFAULT_LOCAL_MODELS: Record<string, string> = {
  ollama: 'gpt-oss:20b',
  lmstudio: 'openai/gpt-oss-20b',
};

/** Holds the user's own `CODEX_OSS_BASE_URL`, and then the route that replaced it, for a run inside this one. */
const OWN_URL = 'BLACKBOX_OWN_OSS_BASE_URL';
const ROUTE_URL = 'BLACKBOX_ROUTED_OSS_BASE_URL';

/** Where the environment sends both local providers, if it moves them at all. */
export function sharedLocalUrl(env: NodeJS.ProcessEnv): string | null {
  const port = env.CODEX_OSS_PORT ?? '';
  const isPort = /^\d+$/.test(port) && Number(port) <= 65_535;
  return ownUrl(env) || (isPort ? `http://localhost:${port}/v1` : null);
}

export function localUrl(id: LocalProvider, env: NodeJS.ProcessEnv): string {
  return sharedLocalUrl(env) ?? DEFAULT_UPSTREAMS[id];
}

/** Local providers take their URL from the environment only, so the commands that Codex runs inherit it. */
export function localRouteVariables(routeUrl: string, env: NodeJS.ProcessEnv): Record<string, string> {
  return { CODEX_OSS_BASE_URL: routeUrl, [ROUTE_URL]: routeUrl, [OWN_URL]: ownUrl(env) };
}

/** Sees through an outer run's route, which would record each turn twice. */
function ownUrl(env: NodeJS.ProcessEnv): string {
  const isOuterRoute = env.CODEX_OSS_BASE_URL === env[ROUTE_URL];
  return (isOuterRoute ? env[OWN_URL] : env.CODEX_OSS_BASE_URL)?.trim() ?? '';
}
