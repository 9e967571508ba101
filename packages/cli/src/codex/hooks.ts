import { resolve } from 'node:path';
import { LONGEST_ASK_MS } from '@blackbox/core/guard/actions/hook-protocol';
import { EXIT, messageOf, UserError } from '@blackbox/core/model/errors';
import { asArray, asObject, asText, type JsonObject } from '@blackbox/core/model/json';
import { askAppServer } from './app-server.ts';
import { remember } from './cache.ts';
import { parseCommandLine } from './command-line.ts';
import { loadConfig } from './config.ts';
import { configFlags } from './config-flags.ts';
import { findInstallation, type Installation } from './installation.ts';
import type { LaunchRequest } from './launch.ts';
import { UnreadableConfig } from './layers.ts';
import { inlineToml } from './overrides.ts';
import { type Tokens, tokenize } from './tokens.ts';

export class CannotEnforce extends UserError {
  constructor(reason: string) {
    super(`Action rules cannot be enforced, so Codex is not started: ${reason}.`, EXIT.blackboxFailed);
  }
}

/** What `app-server` says that it would do, given some overrides. */
interface Report {
  /** Our hook, as `hooks/list` has it. */
  hook: JsonObject | undefined;
  features: Map<unknown, unknown>;
}

type Ask = (overrides: string[]) => Promise<Report>;

const TIMEOUT_MS = 30_000;
// When a hook times out, Codex runs the action. Ours gives up long before, even if each of its tries waits in full.
const HOOK_TIMEOUT_SECONDS = (60 * LONGEST_ASK_MS) / 1000;
const HOOKS_OFF = 'hooks are turned off. Remove `--disable hooks`, or `hooks = false` under [features]';

/** The flags that install `command` as a trusted PreToolUse hook for one run, once Codex has confirmed them. */
export async function provenHookFlags(request: LaunchRequest, command: string): Promise<string[]> {
  const { mode, workingFolder } = parseCommandLine(request.args);
  if (mode === 'server')
    throw new CannotEnforce("a server's client can turn hooks off. Use `codex` or `codex exec`");

  const codex = findInstallation(request);
  const tokens = tokenize(request.args);
  const project = resolve(request.cwd, workingFolder ?? '.');
  const config = await loadConfig(codex, { tokens, project, isHeadless: mode === 'headless' }).catch(
    (error) => {
      throw new CannotEnforce(
        error instanceof UnreadableConfig ? `${error.message} cannot be read` : messageOf(error),
      );
    },
  );
  // Turning them on would also start the user's own, which were meant to be off.
  if (asObject(config.settings.features).hooks === false) throw new CannotEnforce(HOOKS_OFF);

  // A later flag replaces an earlier one, so ours repeat what the user's have set.
  const own = asObject(config.flags.hooks);
  const group = { hooks: [{ type: 'command', command, timeout: HOOK_TIMEOUT_SECONDS }] };
  const install = [
    'features.hooks=true',
    `hooks.PreToolUse=${inlineToml([...asArray(own.PreToolUse), group])}`,
  ];
  const ask: Ask = (overrides) => report(codex, amongOwn(tokens, overrides), project, command);

  const { key, hash, terminal } = await learn(codex, install, ask);
  const state = { ...asObject(own.state), [key]: { enabled: true, trusted_hash: hash } };
  const overrides = [...install, `hooks.state=${inlineToml(state)}`, `features.${terminal}=false`];
  confirm(await ask(overrides), terminal);
  return overrides.flatMap((override) => ['-c', override]);
}

/** Only this first answer is cached. The second, which is the proof, is asked for at every launch. */
function learn(codex: Installation, install: string[], ask: Ask) {
  return remember(codex, {
    topic: 'hook',
    inputs: install,
    ask: async () => {
      const { hook, features } = listed(await ask(install));
      // No hook sees what is typed into a running terminal. Before there was a switch for that, the whole tool must go.
      const terminal = features.has('unified_exec_tty') ? 'unified_exec_tty' : 'unified_exec';
      return { key: asText(hook.key) ?? '', hash: asText(hook.currentHash) ?? '', terminal };
    },
    mayKeep: () => true,
  });
}

function listed({ hook, features }: Report): Report & { hook: JsonObject } {
  if (features.get('hooks') === false) throw new CannotEnforce(HOOKS_OFF);
  if (!hook)
    throw new CannotEnforce(
      "Codex leaves Blackbox's hook out. Ask your administrator to allow hooks that are not managed",
    );
  return { hook, features };
}

function confirm(answer: Report, terminal: string): void {
  const { hook, features } = listed(answer);
  if (hook.enabled !== true || hook.trustStatus !== 'trusted' || hook.timeoutSec !== HOOK_TIMEOUT_SECONDS)
    throw new CannotEnforce(
      "Codex would not run Blackbox's hook as given. Look for `hooks` in its managed config",
    );
  if (features.get(terminal) !== false) {
    throw new CannotEnforce(
      `the feature ${terminal} stays on, so the model could type into a shell where no hook sees it. ` +
        `Remove \`--enable ${terminal}\`, or what else turns it on`,
    );
  }
}

/** In the order in which Codex applies them: `--enable` and `--disable` beat every `-c`. */
function amongOwn(tokens: Tokens, overrides: string[]): string[] {
  const toggles = (name: string, isOn: boolean): string[] =>
    tokens.options.filter((option) => option.name === name).map(({ value }) => `features.${value}=${isOn}`);
  const own = configFlags(tokens).flatMap(({ value }) => value ?? []);
  return [...own, ...overrides, ...toggles('enable', true), ...toggles('disable', false)];
}

async function report(
  codex: Installation,
  overrides: string[],
  project: string,
  command: string,
): Promise<Report> {
  const calls = [
    { method: 'hooks/list', params: { cwds: [project] } },
    { method: 'experimentalFeature/list', params: {} },
  ];
  const answers = await askAppServer(codex, { overrides, calls, timeoutMs: TIMEOUT_MS }).catch((error) => {
    throw new CannotEnforce(messageOf(error));
  });
  const failure = answers.find(({ error }) => error !== null)?.error;
  if (failure) {
    const advice = 'Check that Codex starts with these flags, and is version 0.135 or later';
    throw new CannotEnforce(`Codex did not list its hooks (${failure.message.slice(0, 200)}). ${advice}`);
  }

  const [folders = [], features = []] = answers.map(({ result }) => asArray(result.data).map(asObject));
  const hooks = folders.flatMap((folder) => asArray(folder.hooks).map(asObject));
  return {
    hook: hooks.findLast((hook) => hook.command === command && hook.source === 'sessionFlags'),
    features: new Map(features.map(({ name, enabled }) => [name, enabled])),
  };
}
