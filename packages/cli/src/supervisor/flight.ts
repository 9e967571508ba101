import { randomBytes } from 'node:crypto';
import { resolve } from 'node:path';
import { routeBaseUrl } from '@blackbox/core/model/route';
import type { RunMode, RunPlan } from '@blackbox/core/model/run';
import { processId } from '@blackbox/core/system/processes';
import type { Launch } from '../codex/launch.ts';
import { withOverrides } from '../codex/overrides.ts';
import type { Enforcement } from '../rules/enforcement.ts';
import type { RecorderClient } from '../stack/client.ts';
import type { Command } from './child.ts';
import { RecorderLink } from './link.ts';
import { budgetOf, type RunOptions } from './options.ts';
import { Supervisor } from './supervisor.ts';

interface Departure {
  mode: RunMode;
  args: string[];
  options: RunOptions;
  launch: Launch;
  enforcement?: Enforcement;
  recorder: RecorderClient;
  ensureRecorder(): Promise<RecorderClient>;
}

/** One run under way: what it was asked, its link to the recorder, and its supervisor. */
export class Flight {
  /** Random, since it is also the run's path on the proxy. */
  readonly id = randomBytes(12).toString('hex');
  readonly args: string[];
  readonly options: RunOptions;
  readonly launch: Launch;
  readonly link: RecorderLink;
  readonly supervisor: Supervisor;
  doing: 'codex' | 'check' | 'output' = 'codex';
  readonly hookFlags: string[];

  constructor({ mode, args, options, launch, enforcement, recorder, ensureRecorder }: Departure) {
    this.args = args;
    this.options = options;
    this.launch = launch;
    this.hookFlags = enforcement?.flags ?? [];
    const plan: RunPlan = {
      label: options.label ?? null,
      mode,
      project: launch.project,
      codex_home: launch.codexHome,
      // All of a run's times count from the start of this process, as its caller's would.
      started_at: Math.round(performance.timeOrigin),
      supervisor: processId(process.pid) ?? { pid: process.pid, started: '' },
      receipt_file: options.receipt === undefined ? null : resolve(options.receipt),
      capture: options.capture ?? false,
      stall_timeout_ms: options.stallTimeout ?? null,
      budget: budgetOf(options),
    };
    this.link = new RecorderLink(
      this.id,
      { plan, routes: launch.routes, windows: launch.windows, ruleSet: enforcement?.ruleSet },
      recorder,
      ensureRecorder,
    );
    this.supervisor = new Supervisor(this.id, this.link);
  }

  codexCommand(args: string[]): Command {
    const invocation = this.launch.through((name) => routeBaseUrl(this.link.proxyPort, this.id, name), args);
    return {
      executable: this.launch.executable,
      args: withOverrides(invocation.args, this.hookFlags),
      env: invocation.env,
    };
  }
}
