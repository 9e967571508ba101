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
  transports?: Transport[];
  /** Blackbox's flags, and Codex's before its prompt. */
  runFlags?: string[];
  codexFlags?: string[];
  codex?: Omit<ScratchOptions, 'origin'>;
  simulator?: SimulatorOptions;
  /** Lines for `[thresholds]`, where the usual ones would take minutes. */
  thresholds?: string;

  /** `null` for a healthy case: no finding above info, and exact totals. */
  expected: { cause: Cause; severity: Severity; active: boolean } | null;
  /** Other causes that are rightly named above info too. */
  alsoNamed?: Cause[];
  exitCode: number;
  /** The session's decision once the run has ended. */
  state: State;
}
