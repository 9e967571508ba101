import type { Cause } from '@blackbox/core/model/causes';
import type { State } from '@blackbox/core/model/decision';
import type { Severity } from '@blackbox/core/model/finding';
import type { Transport } from '@blackbox/core/model/turn';
import type { ScratchOptions } from '../scratch-codex.ts';
import type { SimulatorOptions } from '../server.ts';
import type { Scenario } from '../story.ts';

/** One `codex exec` against a scripted model, and what Blackbox must say of it. Tests and `demo` run the same ones. */
export interface Drill {
  /** As typed after `demo`. */
  name: string;
  /** What happens, as a sentence. */
  story: string;
  scenario(): Scenario;
  /** Default: both. */
  transports?: [Transport, ...Transport[]];
  /** Blackbox's flags, and Codex's before its prompt. */
  runFlags?: string[];
  codexFlags?: string[];
  /** `open` is a pipe that the caller never writes to or closes. Default: /dev/null. */
  stdin?: 'open';
  /** The name of the project that it works in, where that is not its own. */
  project?: string;
  codex?: Omit<ScratchOptions, 'origin'>;
  simulator?: SimulatorOptions;
  /** Lines for `[thresholds]`, where the usual ones would take minutes. */
  thresholds?: string;

  /** `null` for a healthy case: no finding above info, and exact totals. */
  expected: { cause: Cause; severity: Severity; active: boolean } | null;
  /** Other causes that are rightly named above info too. */
  alsoNamed?: Cause[];
  exitCode: number;
  /** The session's decision once the run has ended. `null` where Codex never gets as far as a session. */
  state: State | null;
}

export const HEALTHY = { expected: null, exitCode: 0, state: 'ended' } as const;

export function transportsOf(drill: Drill): [Transport, ...Transport[]] {
  return drill.transports ?? ['websocket', 'sse'];
}

/** Refusing the socket leaves the provider as it is, so that the transport is all that differs. */
export function simulatorOptionsOf(drill: Drill, transport: Transport): SimulatorOptions {
  return { websocket: transport === 'sse' ? 426 : 'accept', ...drill.simulator };
}

/** Blackbox's `config.toml`, where the drill needs one. */
export function configOf({ thresholds }: Drill): string | undefined {
  return thresholds && `[thresholds]\n${thresholds}\n`;
}

/** What follows `blackbox run`. */
export function runArgumentsOf(drill: Drill, sandbox = 'workspace-write'): string[] {
  const { runFlags = [], codexFlags = [] } = drill;
  return [...runFlags, 'codex', 'exec', '--sandbox', sandbox, ...codexFlags, 'Do the task.'];
}
