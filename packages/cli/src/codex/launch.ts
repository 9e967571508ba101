import { resolve } from 'node:path';
import type { ContextWindows, Route } from '@blackbox/core/model/route';
import { InvalidConfig } from './app-server.ts';
import { type CommandLine, parseCommandLine } from './command-line.ts';
import { type CodexConfig, loadConfig } from './config.ts';
import { contextWindows } from './context-windows.ts';
import { findInstallation, type Installation, type Whereabouts } from './installation.ts';
import { UnreadableConfig } from './layers.ts';
import { localRouteVariables } from './local-models.ts';
import { loopbackExemption } from './network.ts';
import { masked, overrideArguments, type Redirect, withOverrides } from './overrides.ts';
import { CannotRecord, responsesUrl, routeProviders } from './routing.ts';
import { hasOption, type Tokens, tokenize } from './tokens.ts';

export interface LaunchRequest extends Whereabouts {
  /** What follows the command. */
  args: string[];
}

export interface RoutedProvider {
  id: string;
  routeName: string;
  selected: boolean;
  /** Where its model requests end up, without userinfo or query values: fit to print. */
  responsesUrl: string;
}

export interface Invocation {
  args: string[];
  env: NodeJS.ProcessEnv;
  /** Can repeat the values of the user's own `-c model_providers…` flags: neither show it nor store it. */
  addedArgs: string[];
  /** The same with those values masked: fit to print. */
  shownArgs: string[];
  addedEnv: Record<string, string>;
}

export interface Launch {
  executable: string;
  commandLine: CommandLine;
  codexHome: string;
  /** The absolute working folder. */
  project: string;
  /** By route name. Empty for a utility call, and for a config that Codex is about to reject. */
  routes: Record<string, Route>;
  windows: ContextWindows;
  providers: RoutedProvider[];
  /** Why Codex is about to reject its config, where it is. */
  rejection?: string;
  /** How to start Codex so that it uses the routes. `args` replaces the request's, for a resumed attempt. */
  through(baseUrlOf: (routeName: string) => string, args?: string[]): Invocation;
}

type Plan = Pick<Launch, 'routes' | 'windows' | 'providers' | 'through'>;

/** Works out where Codex would send its model traffic, and how to send it through the proxy instead. */
export async function planLaunch(request: LaunchRequest): Promise<Launch> {
  const { args, cwd } = request;
  const codex = findInstallation(request);
  const commandLine = parseCommandLine(args);
  const project = resolve(cwd, commandLine.workingFolder ?? '.');
  const facts = { executable: codex.executable, commandLine, codexHome: codex.home, project };
  if (commandLine.mode === 'utility') return { ...facts, ...untouched(request) };

  const tokens = tokenize(args);
  const elsewhere = ['remote', 'cloud'].find((name) => hasOption(tokens, name));
  if (elsewhere)
    throw new CannotRecord(`a run with --${elsewhere}`, 'another process makes its model requests');

  try {
    const config = await loadConfig(codex, { tokens, project, isHeadless: commandLine.mode === 'headless' });
    return { ...facts, ...(await routed(request, codex, config, tokens)) };
  } catch (error) {
    const rejection = error instanceof UnreadableConfig ? error.message : 'Codex rejects its config';
    if (codexWillReject(error, tokens)) return { ...facts, ...untouched(request), rejection };
    throw error instanceof InvalidConfig ? new CannotRecord('this run', error.message) : error;
  }
}

/** Then it is started as it is, and explains the fault better than we could. */
function codexWillReject(error: unknown, tokens: Tokens): boolean {
  // These could mend what `app-server` saw, and the run would then go unrecorded.
  const changesConfig = ['config', 'profile', 'ignore-user-config'].some((name) => hasOption(tokens, name));
  return error instanceof UnreadableConfig || (error instanceof InvalidConfig && !changesConfig);
}

async function routed(
  request: LaunchRequest,
  codex: Installation,
  config: CodexConfig,
  tokens: Tokens,
): Promise<Plan> {
  const [routings, windows] = await Promise.all([
    routeProviders(codex, config, tokens),
    contextWindows(codex, config.settings),
  ]);

  return {
    routes: Object.fromEntries(routings.map(({ routeName, route }) => [routeName, route])),
    windows,
    providers: routings.map((routing) => ({
      id: routing.provider.id,
      routeName: routing.routeName,
      selected: routing.selected,
      responsesUrl: responsesUrl(routing, config),
    })),
    through(baseUrlOf, args = request.args) {
      const redirects = routings.map(({ provider, routeName }) => ({ provider, url: baseUrlOf(routeName) }));
      return invocation(args, request.env, redirects, config);
    },
  };
}

function invocation(
  args: string[],
  env: NodeJS.ProcessEnv,
  redirects: Redirect[],
  config: CodexConfig,
): Invocation {
  const local = redirects.find(({ provider }) => provider.kind === 'local');
  const addedArgs = overrideArguments(redirects, config.flags);
  const addedEnv = { ...loopbackExemption(env), ...(local && localRouteVariables(local.url, env)) };
  const shownArgs = overrideArguments(redirects, masked(config.flags));
  return {
    args: withOverrides(args, addedArgs),
    env: { ...env, ...addedEnv },
    addedArgs,
    shownArgs,
    addedEnv,
  };
}

function untouched(request: LaunchRequest): Plan {
  return {
    routes: {},
    windows: { byModel: {}, otherwise: null },
    providers: [],
    through: (_baseUrlOf, args = request.args) => ({
      args,
      env: request.env,
      addedArgs: [],
      shownArgs: [],
      addedEnv: {},
    }),
  };
}
