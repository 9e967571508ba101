import type { Activity } from '../diagnosis/activity.ts';
import type { Budget } from '../model/run.ts';
import { budgetsOf, contextSpent, fullestQuota } from './breach.ts';
import type { Scope, Standing } from './policy.ts';

/** How much of one guard limit is left. */
export interface Allowance {
  /** As a refusal would name it: `run.max_tokens`, `max_quota`. */
  rule: string;
  /** `null` for the limits on quota and context. */
  scope: Scope | null;
  unit: 'tokens' | 'dollars' | 'turns' | 'ratio';
  limit: number;
  spent: number;
  left: number;
}

const UNITS: Record<keyof Budget, Allowance['unit']> = {
  max_tokens: 'tokens',
  max_cost: 'dollars',
  max_turns: 'turns',
};

/** Every limit that applies to a session, the nearest to its end first. */
export function allowancesOf(standing: Standing, activity: Activity, now: number): Allowance[] {
  const limits = budgetsOf(standing).map(
    ({ scope, key, limit, spent }): Omit<Allowance, 'left'> => ({
      rule: `${scope}.${key}`,
      scope,
      unit: UNITS[key],
      limit,
      spent,
    }),
  );

  const ratios = { max_quota: fullestQuota(activity, now)?.spent, max_context: contextSpent(activity) };
  for (const rule of ['max_quota', 'max_context'] as const) {
    const [limit, spent] = [standing.policy[rule], ratios[rule] ?? null];
    if (limit !== undefined && spent !== null)
      limits.push({ rule, scope: null, unit: 'ratio', limit, spent });
  }

  const shareLeft = ({ left, limit }: Allowance): number => (left === 0 ? 0 : left / limit);
  return limits
    .map((each) => ({ ...each, left: Math.max(0, each.limit - each.spent) }))
    .sort((one, other) => shareLeft(one) - shareLeft(other));
}
