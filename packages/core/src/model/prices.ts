import { calcPrice } from '@pydantic/genai-prices';
import { withoutSnapshotDate } from './model-names.ts';
import { modelOf, type Turn } from './turn.ts';
import { roundDollars, type Usage } from './usage.ts';

/** Dollars per million tokens. Cached and cache-write input cost the same as input unless stated. */
export interface Price {
  input: number;
  cached_input?: number;
  cache_write?: number;
  output: number;
}

export type Prices = Record<string, Price>;

export function costsOf(turn: Turn, prices: Prices): Pick<Turn, 'cost_usd' | 'cached_cost_usd'> {
  const { usage } = turn;
  const cost_usd = usage && costOf(usage, modelOf(turn), prices);
  if (!usage || cost_usd === null) return { cost_usd, cached_cost_usd: null };

  const allCached = {
    cached_input_tokens: usage.input_tokens,
    uncached_input_tokens: 0,
    cache_write_tokens: 0,
  };
  return { cost_usd, cached_cost_usd: costOf({ ...usage, ...allCached }, modelOf(turn), prices) };
}

/** The API price of a turn: from the user's table, else the published one, else `null`. */
export function costOf(usage: Usage, model: string | null, prices: Prices): number | null {
  if (model === null) return null;
  const name = [model, withoutSnapshotDate(model)].find((candidate) => Object.hasOwn(prices, candidate));
  const price = name === undefined ? undefined : prices[name];
  const cost = price ? configuredCost(usage, price) : publishedCost(usage, model);
  return cost === null ? null : roundDollars(cost);
}

function configuredCost(usage: Usage, price: Price): number {
  const perMillion =
    (usage.uncached_input_tokens - usage.cache_write_tokens) * price.input +
    usage.cache_write_tokens * (price.cache_write ?? price.input) +
    usage.cached_input_tokens * (price.cached_input ?? price.input) +
    usage.output_tokens * price.output;
  return perMillion / 1e6;
}

function publishedCost(usage: Usage, model: string): number | null {
  const tokens = {
    input_tokens: usage.input_tokens,
    cache_read_tokens: usage.cached_input_tokens,
    cache_write_tokens: usage.cache_write_tokens,
    output_tokens: usage.output_tokens,
  };
  return calcPrice(tokens, model, { providerId: 'openai' })?.total_price ?? null;
}
