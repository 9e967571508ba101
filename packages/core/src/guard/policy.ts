import type { Cause } from '../model/causes.ts';
import type { Budget } from '../model/run.ts';
import type { Totals } from '../model/usage.ts';

export const SCOPES = ['run', 'session', 'day'] as const;
export type Scope = (typeof SCOPES)[number];

/** `[guard]` in `config.toml`. Everything is off unless set. */
export interface Policy extends Partial<Record<Scope, Budget>> {
  max_quota?: number;
  max_context?: number;
  block_on?: Cause[];
}

/** A session's place under the policy: what has been spent, as recorded. Imported history is never part of it. */
export interface Standing {
  policy: Policy;
  /** The flags of its live run, which beat `[guard.run]`. */
  flags: Budget;
  /** `run` is absent where it has no live run. */
  spent: Partial<Record<Scope, Totals>>;
}

export function hasRules(policy: Policy, flags: Budget): boolean {
  const { run, session, day, max_quota, max_context, block_on } = policy;
  const limits = [flags, run, session, day].flatMap((budget) => Object.values(budget ?? {}));
  return [...limits, max_quota, max_context, block_on?.[0]].some((rule) => rule !== undefined);
}

/** A day is the machine's own, from midnight. */
export function startOfDay(now: number): number {
  return new Date(now).setHours(0, 0, 0, 0);
}
