import { formatDollars, formatShortCount } from '../model/format.ts';
import type { Evidence, Turn } from '../model/turn.ts';
import { roundDollars } from '../model/usage.ts';

/** What some turns spent for nothing. `cost_usd` is `null` when none of them has a price. */
export interface Waste {
  ms: number;
  tokens: number;
  cost_usd: number | null;
}

export const NO_WASTE: Waste = { ms: 0, tokens: 0, cost_usd: null };

export function wasteOf({ duration_ms, usage, cost_usd }: Turn): Waste {
  return { ms: duration_ms ?? 0, tokens: usage?.total_tokens ?? 0, cost_usd };
}

export function addWaste(left: Waste, right: Waste): Waste {
  const cost_usd =
    right.cost_usd === null ? left.cost_usd : roundDollars((left.cost_usd ?? 0) + right.cost_usd);
  return { ms: left.ms + right.ms, tokens: left.tokens + right.tokens, cost_usd };
}

export function wasteEvidence(waste: Waste): Evidence {
  return { lost_ms: waste.ms, ...tokenEvidence(waste) };
}

/** A failed turn seldom reports usage, and unknown tokens are not 0. */
export function tokenEvidence({ tokens, cost_usd }: Waste): Evidence {
  return tokens > 0 ? { extra_tokens: tokens, extra_cost_usd: cost_usd } : {};
}

export function formatWaste({ tokens, cost_usd }: Waste): string {
  if (tokens === 0) return 'an unknown number of tokens';
  return `${formatShortCount(tokens)} tokens${cost_usd === null ? '' : ` (${formatDollars(cost_usd)})`}`;
}
