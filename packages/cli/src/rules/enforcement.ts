import { fileURLToPath } from 'node:url';
import { compileRules } from '@blackbox/core/guard/rules/compile';
import type { RuleSet } from '@blackbox/core/guard/rules/rule';
import { type RuleWish, readSources } from '@blackbox/core/guard/rules/sources';
import type { Home } from '@blackbox/core/home/paths';
import { provenHookFlags } from '../codex/hooks.ts';
import type { LaunchRequest } from '../codex/launch.ts';
import { hookCommand, tryHook } from './hook-command.ts';

export interface Enforcement {
  /** As they were at launch: editing a file of rules changes nothing for a live run. */
  ruleSet: RuleSet;
  /** The `-c` flags that install the hook. */
  flags: string[];
}

export function loadRules(wishes: RuleWish[]): RuleSet {
  return compileRules(readSources(wishes));
}

/** Throws unless Codex says that it will run the hook, and the hook reaches the recorder. */
export async function enforce(ruleSet: RuleSet, request: LaunchRequest, home: Home): Promise<Enforcement> {
  const command = hookCommand(home.folder, fileURLToPath(new URL('./hook.js', import.meta.url)));
  const [flags] = await Promise.all([provenHookFlags(request, command), tryHook(command, request.env)]);
  return { ruleSet, flags };
}
