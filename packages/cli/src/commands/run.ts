import { hasRules } from '@blackbox/core/guard/policy';
import { findHome } from '@blackbox/core/home/paths';
import { EXIT, messageOf, UserError } from '@blackbox/core/model/errors';
import { parseCommandLine } from '../codex/command-line.ts';
import { findExecutable } from '../codex/executable.ts';
import { planLaunch } from '../codex/launch.ts';
import { detourOf, readRoute } from '../desktop/saved-route.ts';
import { say } from '../output/terminal.ts';
import { ruleWishes } from '../rules/wishes.ts';
import { loadSettings } from '../settings.ts';
import { ensureRecorder } from '../stack/recorder.ts';
import { runUntouched } from '../supervisor/child.ts';
import { Flight } from '../supervisor/flight.ts';
import {
  budgetOf,
  checkOptions,
  prepareOutputFile,
  type RunOptions,
  refuseLauncher,
} from '../supervisor/options.ts';
import { supervise } from '../supervisor/supervise.ts';

export async function run(command: string, args: string[], options: RunOptions): Promise<void> {
  const exitCode = await runCodex(command, args, options).catch((error) => {
    say(messageOf(error));
    // 1 would pass for Codex's own exit code.
    return error instanceof UserError && error.exitCode !== EXIT.failure
      ? error.exitCode
      : EXIT.blackboxFailed;
  });
  // Neither a stdin that was left open nor an unread stdout may keep a finished run alive.
  process.exit(exitCode);
}

async function runCodex(command: string, args: string[], options: RunOptions): Promise<number> {
  const { env } = process;
  const cwd = process.cwd();
  const commandLine = parseCommandLine(args);
  const { mode } = commandLine;
  const runAlone = (): Promise<number> =>
    runUntouched({ executable: findExecutable(command, env, cwd), args, env });
  if (mode === 'utility' || env.BLACKBOX_DISABLE === '1') return runAlone();

  refuseLauncher(command, args);
  checkOptions(options, commandLine, args);
  prepareOutputFile('--receipt', options.receipt);
  prepareOutputFile('--report', options.report);
  prepareOutputFile('--metrics-file', options.metricsFile);
  findExecutable(command, env, cwd);
  const home = findHome();
  const settings = await loadSettings(home);

  const wishes = ruleWishes(options.rules, settings, home);
  const rules = wishes.length > 0 ? await import('../rules/enforcement.ts') : null;
  const ruleSet = rules?.loadRules(wishes);

  // Each is slow only the first time, and that is the same time for both.
  const detour = detourOf(readRoute(home), settings);
  const request = { command, args, env, cwd, cacheFolder: home.cache, detour };
  const planning = planLaunch(request);
  planning.catch(() => {});
  const recorder = await ensureRecorder(home, settings).catch((error) => {
    // Unrecorded, nothing would hold it to a budget or a rule, or capture it.
    const needsRecorder = ruleSet || options.capture || hasRules(settings.guard ?? {}, budgetOf(options));
    if (mode !== 'tui' || needsRecorder) throw error;
    say(`${messageOf(error)}\nCodex runs unrecorded.`);
  });
  if (!recorder) return runAlone();

  const launch = await planning;
  const enforcement = ruleSet && (await rules?.enforce(ruleSet, request, home));
  return supervise(
    new Flight({
      mode,
      args,
      options,
      launch,
      enforcement,
      recorder,
      ensureRecorder: () => ensureRecorder(home, settings),
    }),
  );
}
