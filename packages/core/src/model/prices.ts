import { calcPrice, type ModelPrice } from '@pydantic/genai-prices';
import { withoutSnapshotDate } from './model-names.ts';
import { modelOf, type Turn } from './turn.ts';
import { roundDollars, type Usage, usageOf } from './usage.ts';

/** Dollars per million tokens. Cached and cache-write input cost the same as input unless stated. */
export interface Price {
  input: number;
  cached_input?: number;
  cache_write?: number;
  output: number;
}

export type Prices = Record<string, Price>;

const MOST_REMEMBERED = 1000;
const ratesByModel = new Map<string, ModelPrice | null>();

export type Costs = Pick<Turn, 'cost_usd' | 'cached_cost_usd'>;

export function costsOf(turn: Turn, prices: Prices): Costs {
  return costsOfUsage(turn.usage, modelOf(turn), prices);
}

export function costsOfUsage(usage: Usage | null, model: string | null, prices: Prices): Costs {
  const price = usage && priceOf(usage, model, prices);
  if (!usage || !price) return { cost_usd: null, cached_cost_usd: null };

  const allCached = usageOf({
    input: usage.input_tokens,
    cached: usage.input_tokens,
    output: usage.output_tokens,
  });
  return { cost_usd: costAt(price, usage), cached_cost_usd: costAt(price, allCached) };
}

/** The API price of a turn: from the user's table, else the published one, else `null`. */
export function costOf(usage: Usage, model: string | null, prices: Prices): number | null {
  return costsOfUsage(usage, model, prices).cost_usd;
}

function priceOf(usage: Usage, model: string | null, prices: Prices): Price | null {
  return model === null ? null : (configuredPrice(model, prices) ?? publishedPrice(model, usage));
}

function costAt(price: Price, usage: Usage): number {
  const perMillion =
    (usage.uncached_input_tokens - usage.cache_write_tokens) * price.input +
    usage.cache_write_tokens * (price.cache_write ?? price.input) +
    usage.cached_input_tokens * (price.cached_input ?? price.input) +
    usage.output_tokens * price.output;
  return roundDollars(perMillion / 1e6);
}

function configuredPrice(model: string, prices: Prices): Price | undefined {
  const name = Object.hasOwn(prices, model) ? model : withoutSnapshotDate(model);
  return Object.hasOwn(prices, name) ? prices[name] : undefined;
}

function publishedPrice(model: string, { input_tokens: prompt }: Usage): Price | null {
  const rates = publishedRates(model);
  return (
    rates && {
      input: rateFor(prompt, rates.input_mtok) ?? 0,
      cached_input: rateFor(prompt, rates.cache_read_mtok),
      cache_write: rateFor(prompt, rates.cache_write_mtok),
      output: rateFor(prompt, rates.output_mtok) ?? 0,
    }
  );
}

/** A long prompt raises the rate of every token in its turn. */
function rateFor(prompt: number, stated: ModelPrice[string]): number | undefined {
  if (typeof stated !== 'object') return stated;
  let rate = stated.base;
  for (const tier of stated.tiers) if (prompt > tier.start) rate = tier.price;
  return rate;
}

/** Remembered, since the library's search for a model costs more than all else in an imported turn. */
function publishedRates(model: string): ModelPrice | null {
  if (ratesByModel.size >= MOST_REMEMBERED) ratesByModel.clear();
  if (!ratesByModel.has(model))
    ratesByModel.set(model, calcPrice({}, model, { providerId: 'openai' })?.model_price ?? null);
  return ratesByModel.get(model) ?? null;
}
