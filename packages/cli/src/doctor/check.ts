import type { Config } from '@blackbox/core/home/config-schema';
import type { Home } from '@blackbox/core/home/paths';
import type { RecorderClient } from '../stack/client.ts';
import type { Engine, NoEngine } from '../stack/engine.ts';
import type { SavedStack } from '../stack/saved-stack.ts';
import type { CodexSetup, Target } from './codex-setup.ts';

/** One thing that can be wrong. It changes nothing; an error that it throws counts as its failure. */
export interface Check {
  name: string;
  run(machine: Machine): Outcome | Promise<Outcome>;
}

/** What several checks need. Each is looked up once, when first asked for. */
export interface Machine {
  home: Home;
  /** Empty where they cannot be read, which the settings check reports. */
  settings(): Promise<Config>;
  recorder(): Promise<RecorderClient | null>;
  engine(): Promise<Engine | NoEngine>;
  stack(): SavedStack;
  codex(): Promise<CodexSetup>;
  /** Where the provider in use sends its model requests. */
  target(): Promise<Target>;
}

export interface Outcome {
  status: 'ok' | 'skipped' | 'warning' | 'failed';
  detail: string;
  fix: string | null;
}

export const ok = (detail: string): Outcome => ({ status: 'ok', detail, fix: null });
export const skipped = (detail: string): Outcome => ({ status: 'skipped', detail, fix: null });
export const warning = (detail: string, fix: string): Outcome => ({ status: 'warning', detail, fix });
export const failed = (detail: string, fix: string): Outcome => ({ status: 'failed', detail, fix });
