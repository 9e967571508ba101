/** Cached and cache-write tokens are inside input; reasoning is inside output; total is input plus output. */
export interface Usage {
  input_tokens: number;
  cached_input_tokens: number;
  uncached_input_tokens: number;
  cache_write_tokens: number;
  output_tokens: number;
  reasoning_output_tokens: number;
  total_tokens: number;
}

export interface Totals extends Usage {
  turns: number;
  turns_without_usage: number;
  /** `null` when no turn has a price. */
  cost_usd: number | null;
  unpriced_turns: number;
}

export interface TokenCounts {
  input: number;
  output: number;
  cached?: number;
  cacheWrite?: number;
  reasoning?: number;
}

/** A part that is reported as larger than its whole is cut to fit, so that the kinds always sum. */
export function usageOf({ input, output, cached = 0, cacheWrite = 0, reasoning = 0 }: TokenCounts): Usage {
  const cachedInput = Math.min(cached, input);
  return {
    input_tokens: input,
    cached_input_tokens: cachedInput,
    uncached_input_tokens: input - cachedInput,
    cache_write_tokens: Math.min(cacheWrite, input - cachedInput),
    output_tokens: output,
    reasoning_output_tokens: Math.min(reasoning, output),
    total_tokens: input + output,
  };
}

/** Disjoint: they sum to the total. */
export const TOKEN_KINDS = {
  uncached_input: (usage: Usage): number => usage.uncached_input_tokens,
  cached_input: (usage: Usage): number => usage.cached_input_tokens,
  visible_output: (usage: Usage): number => usage.output_tokens - usage.reasoning_output_tokens,
  reasoning_output: (usage: Usage): number => usage.reasoning_output_tokens,
};

const NO_USAGE = usageOf({ input: 0, output: 0 });

export const NO_TOTALS: Totals = {
  turns: 0,
  turns_without_usage: 0,
  ...NO_USAGE,
  cost_usd: null,
  unpriced_turns: 0,
};

export const TOTALS_FIELDS = Object.keys(NO_TOTALS) as (keyof Totals)[];

export function totalsOfTurn(usage: Usage | null, cost: number | null): Totals {
  return {
    turns: 1,
    turns_without_usage: usage ? 0 : 1,
    ...(usage ?? NO_USAGE),
    cost_usd: cost,
    unpriced_turns: usage && cost === null ? 1 : 0,
  };
}

export function addTotals(left: Totals, right: Totals): Totals {
  // Spelled out, since a loop over the fields is several times slower, and this runs for every turn.
  return {
    turns: left.turns + right.turns,
    turns_without_usage: left.turns_without_usage + right.turns_without_usage,
    input_tokens: left.input_tokens + right.input_tokens,
    cached_input_tokens: left.cached_input_tokens + right.cached_input_tokens,
    uncached_input_tokens: left.uncached_input_tokens + right.uncached_input_tokens,
    cache_write_tokens: left.cache_write_tokens + right.cache_write_tokens,
    output_tokens: left.output_tokens + right.output_tokens,
    reasoning_output_tokens: left.reasoning_output_tokens + right.reasoning_output_tokens,
    total_tokens: left.total_tokens + right.total_tokens,
    cost_usd: right.cost_usd === null ? left.cost_usd : roundDollars((left.cost_usd ?? 0) + right.cost_usd),
    unpriced_turns: left.unpriced_turns + right.unpriced_turns,
  };
}

/** Drops the dust that sums of binary fractions gather. */
export function roundDollars(dollars: number): number {
  return Math.round(dollars * 1e9) / 1e9;
}
