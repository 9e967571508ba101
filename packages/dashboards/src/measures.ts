import { type Gain, ratio, series } from './promql.ts';

/** Prewarms are left out, as they are from every total that Blackbox reports. */
export function requests(...matchers: string[]): string {
  return series('requests_total', 'purpose!="prewarm"', ...matchers);
}

export const TOKENS = series('tokens_total');
export const COST = series('cost_usd_total');
export const QUOTA = `max by (host, limit, window) (${series('quota_used_ratio')})`;
export const QUOTA_LEGEND = '{{limit}} {{window}} {{host}}';

export function cacheHitRatio(gain: Gain, ...labels: string[]): string {
  return ratio(
    gain(series('tokens_total', 'kind="cached_input"'), ...labels),
    gain(series('tokens_total', 'kind=~"cached_input|uncached_input"'), ...labels),
  );
}
