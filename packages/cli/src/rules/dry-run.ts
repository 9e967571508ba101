import { homedir } from 'node:os';
import { SessionMemory } from '@blackbox/core/guard/actions/session-memory';
import { judge } from '@blackbox/core/guard/rules/judge';
import { rulingOn } from '@blackbox/core/guard/rules/ruling';
import { findHome } from '@blackbox/core/home/paths';
import { type Action, letsRun, PATCH_TOOL, SHELL_TOOL, textOf } from '@blackbox/core/model/action';
import { EXIT, UserError } from '@blackbox/core/model/errors';
import { parseJson } from '@blackbox/core/model/json';
import { findSession } from '@blackbox/core/store/find-session';
import type { JsonOption } from '../options.ts';
import { paintOutcome } from '../output/state.ts';
import { colorsFor, inert, print, printJson } from '../output/terminal.ts';
import { openRecords } from '../records.ts';
import { loadSettings } from '../settings.ts';
import { loadRules } from './enforcement.ts';
import { ruleWishes } from './wishes.ts';

export interface DryOptions extends JsonOption {
  action?: string;
  rules: string[];
  tool?: string;
}

/** `guard --action`. With no session named, the action is the first of a new one. Answers whether it would run. */
export async function dryRun(wanted: string | undefined, options: DryOptions): Promise<boolean> {
  const home = findHome();
  const action = actionOf(options);
  const wishes = ruleWishes(options.rules, await loadSettings(home), home);
  if (wishes.length === 0)
    refuse('--action needs rules. Add --rules, or set `rules` under [guard] in config.toml.');
  const ruleSet = loadRules(wishes);

  const database = openRecords();
  const session = wanted === undefined ? null : findSession(database, wanted, action.folder);
  const memory = new SessionMemory(database, session?.id ?? null);
  const places = { project: session?.project ?? action.folder, userHome: homedir(), dataFolder: home.folder };
  const judged = judge({ ruleSet, action, places, session: memory.soFar(session) });
  const { redacts, ...ruling } = rulingOn(action, judged, ruleSet, memory.uses, Date.now());
  const { outcome, rule, reason } = ruling;
  const redacted = redacts ? textOf({ ...action, input: judged.masked }) : null;

  if (options.json) {
    printJson({ schema: 1, ...ruling, redacted, policy_hash: ruleSet.hash });
  } else {
    const colors = colorsFor(process.stdout);
    const heading =
      colors.bold(paintOutcome(outcome, outcome, colors)) + (rule ? ` (rule ${inert(rule)})` : '');
    print([heading, ...[reason, ...(redacted?.split('\n') ?? [])].map(inert)].join('\n'));
  }
  return letsRun(outcome);
}

function actionOf({ action: text, tool }: DryOptions): Action {
  if (!text?.trim()) refuse('Give the command to judge, as in --action "git push".');
  const folder = process.cwd();
  const name = tool ?? (text.startsWith('*** Begin Patch') ? PATCH_TOOL : SHELL_TOOL);
  if (name === SHELL_TOOL || name === PATCH_TOOL) return { tool: name, input: { command: text }, folder };

  const input = parseJson(text);
  if (input === undefined) refuse(`With --tool ${name}, --action must be the tool's arguments as JSON.`);
  return { tool: name, input, folder };
}

function refuse(message: string): never {
  throw new UserError(message, EXIT.usage);
}
