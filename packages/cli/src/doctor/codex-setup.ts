import { devNull } from 'node:os';
import { resolve } from 'node:path';
import { UserError } from '@blackbox/core/model/errors';
import { asText } from '@blackbox/core/model/json';
import type { Upstream } from '@blackbox/core/model/route';
import { Catalogue } from '@blackbox/core/turns/catalogue';
import { parseCommandLine } from '../codex/command-line.ts';
import { type CodexConfig, loadConfig } from '../codex/config.ts';
import { configFlags } from '../codex/config-flags.ts';
import { contextWindows } from '../codex/context-windows.ts';
import { findInstallation, type Installation, query, type Whereabouts } from '../codex/installation.ts';
import { DEFAULT_LOCAL_MODELS } from '../codex/local-models.ts';
import { listProviders, type Provider, selectedProvider } from '../codex/providers.ts';
import { responsesUrl, routeProviders, upstreamInUse } from '../codex/routing.ts';
import { optionValue, type Tokens, tokenize } from '../codex/tokens.ts';

/** Codex as a run with these arguments would find it. Can hold secrets. */
export interface CodexSetup {
  installation: Installation;
  tokens: Tokens;
  config: CodexConfig;
  provider: Provider;
  /** `null` leaves the choice to Codex. */
  model: string | null;
  catalogue: Catalogue;
  /** What `codex login status` printed: the login, with a part of its key, or why the config does not load. */
  loginStatus: string;
}

export interface Target {
  upstream: Upstream;
  /** Of model requests, without userinfo or query values. */
  url: string;
}

export async function readSetup(
  args: string[],
  more: Pick<Whereabouts, 'systemFolder' | 'detour'>,
): Promise<CodexSetup> {
  const { env } = process;
  const cwd = process.cwd();
  // With no cache, every answer is fresh and nothing is written.
  const installation = findInstallation({ command: 'codex', env, cwd, cacheFolder: devNull, ...more });
  const tokens = tokenize(args);
  const { mode, workingFolder } = parseCommandLine(args);
  const project = resolve(cwd, workingFolder ?? '.');
  const config = await loadConfig(installation, { tokens, project, isHeadless: mode === 'headless' });

  const id = selectedProvider(config, tokens, env);
  const provider = listProviders(config, id, env).find((listed) => listed.id === id);
  if (!provider) {
    throw new UserError(
      `The provider "${id}" is selected but not defined. Add a [model_providers.${id}] table, or select another.`,
    );
  }

  const [windows, status] = await Promise.all([
    contextWindows(installation, config.settings),
    query(installation, [...configFlags(tokens).flatMap(({ words }) => words), 'login', 'status']),
  ]);
  return {
    installation,
    tokens,
    config,
    provider,
    model: optionValue(tokens, 'model') ?? asText(config.settings.model) ?? DEFAULT_LOCAL_MODELS[id] ?? null,
    catalogue: new Catalogue(windows),
    loginStatus: status.stderr + status.stdout,
  };
}

/** Throws what `run` would, where the provider cannot be recorded. */
export async function findTarget({ installation, config, tokens }: CodexSetup): Promise<Target> {
  const routing = (await routeProviders(installation, config, tokens)).find(({ selected }) => selected);
  if (!routing) throw new Error('The provider in use has no route.');
  return { upstream: upstreamInUse(routing.route, config), url: responsesUrl(routing, config) };
}
