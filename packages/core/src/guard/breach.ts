import type { Activity } from '../diagnosis/activity.ts';
import { type Finding, finding } from '../model/finding.ts';
import { formatCount, formatDollars, formatPercent, plural } from '../model/format.ts';
import { hasReset, windowName } from '../model/quota.ts';
import type { Budget } from '../model/run.ts';
import type { Totals } from '../model/usage.ts';
import { SCOPES, type Scope, type Standing } from './policy.ts';

/** A rule that refuses the next request. The proxy enforces this, and `guard` advises by it. */
export interface Breach {
  /** One of a fixed set, so that it can be a label. */
  rule: string;
  limit: number | null;
  spent: number | null;
  reason: string;
  /** How to lift it. */
  remedy: string;
  /** Whether any reader can tell from the policy and the records that it still holds. */
  configured: boolean;
}

interface BudgetUse {
  scope: Scope;
  key: keyof Budget;
  limit: number;
  spent: number;
  /** Whether the run's own flag set it. */
  isFlag: boolean;
}

interface Measure {
  of(totals: Totals): number;
  words(amount: number): string;
}

const MEASURES: Record<keyof Budget, Measure> = {
  max_tokens: { of: (totals) => totals.total_tokens, words: (amount) => `${formatCount(amount)} tokens` },
  max_cost: { of: (totals) => totals.cost_usd ?? 0, words: formatDollars },
  max_turns: { of: (totals) => totals.turns, words: (amount) => plural(amount, 'turn') },
};
const SPENDER: Record<Scope, string> = {
  run: 'This run has used',
  session: 'This session has used',
  day: "Today's sessions have used",
};
const CONFIG = "Blackbox's config.toml";

/** The rules on what is spent. They refuse every request but a prewarm. */
export function spendingBreach(standing: Standing, activity: Activity, now: number): Breach | null {
  return budgetBreach(standing) ?? quotaBreach(standing, activity, now);
}

/** The rules on the state of a session. They let a compaction through, since that can be the way out. */
export function stateBreach(standing: Standing, activity: Activity, findings: Finding[]): Breach | null {
  return contextBreach(standing, activity) ?? causeBreach(standing, findings);
}

export function hasDollarLimit({ policy, flags, spent }: Standing): boolean {
  return (
    flags.max_cost !== undefined ||
    SCOPES.some((scope) => spent[scope] && policy[scope]?.max_cost !== undefined)
  );
}

export function unpricedBreach(model: string): Breach {
  return {
    rule: 'unpriced_model',
    limit: null,
    spent: null,
    reason: `A dollar limit is set, but ${model} has no known price, so the limit could not hold.`,
    remedy: `Set input and output under [prices.${JSON.stringify(model)}] in ${CONFIG}, or limit tokens instead.`,
    configured: false,
  };
}

/** What the user reads in Codex. */
export function refusalText({ rule, reason, remedy }: Breach): string {
  return `Blackbox refused this request (rule ${rule}). ${reason} ${remedy}`;
}

export function findingOf(
  { rule, limit, spent, reason, remedy }: Breach,
  refused: number,
  at: number,
): Finding {
  const action = refused === 0 ? 'refuses the next request' : `refused ${plural(refused, 'request')}`;
  return finding('budget_exceeded', {
    severity: 'blocked',
    at,
    summary: `Rule ${rule} ${action}. ${reason}`,
    next_action: remedy,
    evidence: { rule, limit, spent, refused_requests: refused },
  });
}

/** Each budget that is set, with what has been spent of it. */
export function budgetsOf({ policy, flags, spent }: Standing): BudgetUse[] {
  const budgets: BudgetUse[] = [];
  for (const scope of SCOPES) {
    for (const [key, measure] of Object.entries(MEASURES) as [keyof Budget, Measure][]) {
      const flag = scope === 'run' ? flags[key] : undefined;
      const limit = flag ?? policy[scope]?.[key];
      const totals = spent[scope];
      if (limit === undefined || !totals) continue;
      budgets.push({ scope, key, limit, spent: measure.of(totals), isFlag: flag !== undefined });
    }
  }
  return budgets;
}

/** Of the windows that have not reset since they were read. */
export function fullestQuota(
  { quota }: Activity,
  now: number,
): { minutes: number; spent: number } | undefined {
  return quota.readings
    .filter((reading) => !hasReset(reading, quota.at, now))
    .map(({ window_minutes, used_percent }) => ({ minutes: window_minutes, spent: used_percent / 100 }))
    .sort((one, other) => other.spent - one.spent)[0];
}

export function contextSpent({ context }: Activity): number | null {
  return context.window_tokens ? context.used_tokens / context.window_tokens : null;
}

function budgetBreach(standing: Standing): Breach | null {
  const used = budgetsOf(standing).find(({ limit, spent }) => spent >= limit);
  if (!used) return null;

  const { scope, key, limit, spent, isFlag } = used;
  const { words } = MEASURES[key];
  const wait = scope === 'day' ? ', or wait until midnight' : '';
  return {
    rule: `${scope}.${key}`,
    limit,
    spent,
    reason: `${SPENDER[scope]} ${words(spent)}, and the limit is ${words(limit)}.`,
    remedy: isFlag
      ? `Resume the session in a new run, with a higher --${key.replace('_', '-')}.`
      : `Raise ${key} under [guard.${scope}] in ${CONFIG}${wait}.`,
    configured: scope !== 'run',
  };
}

function quotaBreach(
  { policy: { max_quota: limit } }: Standing,
  activity: Activity,
  now: number,
): Breach | null {
  if (limit === undefined) return null;
  const fullest = fullestQuota(activity, now);
  if (!fullest || fullest.spent < limit) return null;
  const { minutes, spent } = fullest;
  return {
    rule: 'max_quota',
    limit,
    spent,
    reason: `The ${windowName(minutes)} quota window is ${formatPercent(spent)} used, and the limit is ${formatPercent(limit)}.`,
    remedy: `Wait for its reset, or raise max_quota under [guard] in ${CONFIG}.`,
    configured: true,
  };
}

function contextBreach({ policy: { max_context: limit } }: Standing, activity: Activity): Breach | null {
  const spent = contextSpent(activity);
  if (limit === undefined || spent === null || spent < limit) return null;
  return {
    rule: 'max_context',
    limit,
    spent,
    reason: `The context is ${formatPercent(spent)} full, and the limit is ${formatPercent(limit)}.`,
    remedy: `Compact the session, or raise max_context under [guard] in ${CONFIG}.`,
    configured: true,
  };
}

function causeBreach({ policy }: Standing, findings: Finding[]): Breach | null {
  const found = findings.find(
    ({ active, severity, cause }) => active && severity !== 'info' && policy.block_on?.includes(cause),
  );
  if (!found) return null;
  return {
    rule: `block_on.${found.cause}`,
    limit: null,
    spent: null,
    reason: found.summary,
    remedy: `Start a new session, or remove ${found.cause} from block_on under [guard] in ${CONFIG}.`,
    configured: true,
  };
}
