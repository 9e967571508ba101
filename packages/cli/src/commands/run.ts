import { randomBytes } from 'node:crypto';
import { createHome, findHome } from '@blackbox/core/home/paths';
import { messageOf } from '@blackbox/core/model/errors';
import { routeBaseUrl } from '@blackbox/core/model/route';
import type { Receipt } from '@blackbox/core/model/run';
import type { EndReport, Registration } from '@blackbox/core/recorder/protocol';
import { parseCommandLine } from '../codex/command-line.ts';
import { findExecutable } from '../codex/executable.ts';
import { planLaunch } from '../codex/launch.ts';
import { say } from '../output/terminal.ts';
import { loadSettings } from '../settings.ts';
import { ensureRecorder } from '../stack/recorder.ts';
import { exitCodeOf, runAttached } from '../supervisor/child.ts';

export async function run(command: string, args: string[], _options: object): Promise<void> {
  const { env } = process;
  const cwd = process.cwd();
  const { mode } = parseCommandLine(args);
  const executable = findExecutable(command, env, cwd);
  const runUntouched = async (): Promise<void> => {
    process.exitCode = exitCodeOf(await runAttached({ executable, args, env }));
  };
  if (mode === 'utility' || env.BLACKBOX_DISABLE === '1') return runUntouched();

  const home = findHome();
  const settings = await loadSettings(home);
  const recorder = await ensureRecorder(home, settings).catch((error) => {
    if (mode !== 'tui') throw error;
    say(`${messageOf(error)}\nCodex runs unrecorded.`);
  });
  if (!recorder) return runUntouched();

  createHome(home);
  const launch = await planLaunch({ command, args, env, cwd, cacheFolder: home.cache });
  const id = randomBytes(12).toString('hex');
  const startedAt = Date.now();
  const plan = {
    label: null,
    mode,
    project: launch.project,
    codex_home: launch.codexHome,
    started_at: startedAt,
    supervisor: { pid: process.pid, started: '' },
    stall_timeout_ms: null,
    budget: {},
  };
  await recorder.call('PUT', `/api/runs/${id}`, {
    plan,
    routes: launch.routes,
    windows: launch.windows,
  } satisfies Registration);

  const exit = await runAttached({
    executable,
    ...launch.through((name) => routeBaseUrl(recorder.ports.proxy, id, name)),
  });
  const end = {
    codex_exit_code: exit.code,
    codex_signal: exit.signal,
    interrupted_by: null,
    stopped_for: null,
    verification: null,
    first_byte_ms: null,
    total_ms: Date.now() - startedAt,
  };
  const receipt = await recorder.call<Receipt>('POST', `/api/runs/${id}/end`, {
    end,
    findings: [],
  } satisfies EndReport);
  process.exitCode = receipt.exit_code ?? exitCodeOf(exit);
}
