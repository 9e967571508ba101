// What `usage` and the dashboard's Overview both say. Nothing here needs Node.

import type { Avoidable, AvoidableSpend, QuotaWindow } from '../api/views.ts';
import { formatCost, formatDuration, plural } from '../model/format.ts';
import { windowName } from '../model/quota.ts';
import type { Totals } from '../model/usage.ts';

export function quotaName({ limit, window_minutes }: QuotaWindow): string {
  return `${windowName(window_minutes)}${limit === 'codex' ? '' : ` ${limit}`}`;
}

export function quotaReset({ resets_at, used_percent, at }: QuotaWindow, now: number): string {
  if (resets_at !== null) return `resets in ${formatDuration(resets_at - now)}`;
  return `${used_percent === 0 ? 'unused or reset; ' : ''}read ${formatDuration(Math.max(1000, now - at))} ago`;
}

/** Empty where the pace is not known. */
export function quotaPace(window: QuotaWindow, now: number): string {
  const { burn_percent_per_hour: hourly, runs_out_at, used_percent, window_minutes } = window;
  if (used_percent >= 100) return 'used up';
  if (hourly === null) return '';
  const [rate, per] = window_minutes > 1440 ? [hourly * 24, 'a day'] : [hourly, 'an hour'];
  const end = runs_out_at === null ? '' : `, runs out in ${formatDuration(runs_out_at - now)}`;
  return `${Number(rate.toFixed(rate < 10 ? 1 : 0))}% ${per}${end}`;
}

export function avoidableCost({ extra_cost_usd, unpriced_sessions }: Avoidable): string {
  return formatCost({ cost_usd: extra_cost_usd, unpriced_turns: unpriced_sessions });
}

export function avoidableScope({ sessions_examined: examined }: AvoidableSpend, sessions: number): string {
  return examined < sessions
    ? `in the ${examined} biggest of ${plural(sessions, 'session')}`
    : `in ${plural(examined, 'session')}`;
}

export function costNotes(totals: Totals, quota: QuotaWindow[]): string[] {
  const { cost_usd, unpriced_turns, turns_without_usage } = totals;
  // Only a ChatGPT plan reports quota windows.
  const basis =
    quota.length > 0
      ? 'Cost is an estimate at API prices: a ChatGPT plan is not billed by the token.'
      : 'Cost is an estimate at API prices.';
  return [
    cost_usd !== null && basis,
    unpriced_turns > 0 &&
      `Cost leaves out ${plural(unpriced_turns, 'unpriced turn')}; \`[prices]\` in config.toml can price them.`,
    turns_without_usage > 0 && `${plural(turns_without_usage, 'turn')} reported no usage.`,
  ].filter((note) => note !== false);
}
