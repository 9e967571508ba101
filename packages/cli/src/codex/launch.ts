import type { ContextWindows, Route } from '@blackbox/core/model/route';
import type { CommandLine } from './command-line.ts';

export interface LaunchRequest {
  command: string;
  /** What follows the command. */
  args: string[];
  env: NodeJS.ProcessEnv;
  cwd: string;
  cacheFolder: string;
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
  addedArgs: string[];
  addedEnv: Record<string, string>;
}

export interface Launch {
  executable: string;
  commandLine: CommandLine;
  codexHome: string;
  /** The absolute working folder. */
  project: string;
  /** By route name. */
  routes: Record<string, Route>;
  windows: ContextWindows;
  providers: RoutedProvider[];
  /** How to start Codex so that it uses the routes. `args` replaces the request's, for a resumed attempt. */
  through(baseUrlOf: (routeName: string) => string, args?: string[]): Invocation;
}

export async function planLaunch(request: LaunchRequest): Promise<Launch> {
  throw new Error(`Cannot plan a launch of ${request.command} yet`);
}
