// Numbers as people read them. Written without Intl, whose first use costs more than all of `status`.
import type { Totals } from './usage.ts';

export function formatDuration(milliseconds: number): string {
  const seconds = Math.max(0, milliseconds) / 1000;
  if (seconds < 0.9995) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 10) return `${Number(seconds.toFixed(1))} s`;
  if (seconds < 120) return `${Math.round(seconds)} s`;
  if (seconds < 2 * 3600) return `${Math.round(seconds / 60)} min`;
  if (seconds < 48 * 3600) return `${Number((seconds / 3600).toFixed(1))} h`;
  return `${Math.round(seconds / 86_400)} days`;
}

export function formatCount(count: number): string {
  return String(Math.round(count)).replace(/\B(?=(\d{3})+$)/g, ',');
}

/** Three digits and a suffix, where room is short. */
export function formatShortCount(count: number): string {
  const rounded = Number(count.toPrecision(3));
  const step = Math.min(3, Math.floor(Math.log10(Math.max(1, rounded)) / 3));
  return `${Number((rounded / 1000 ** step).toPrecision(3))}${['', 'k', 'M', 'B'][step]}`;
}

export function formatBytes(bytes: number): string {
  if (bytes < 1000) return `${bytes} B`;
  if (bytes < 1e6) return `${Math.round(bytes / 1000)} KB`;
  return bytes < 1e9 ? `${Number((bytes / 1e6).toFixed(1))} MB` : `${Number((bytes / 1e9).toFixed(1))} GB`;
}

export function formatDollars(dollars: number): string {
  if (dollars > 0 && dollars < 0.001) return '<$0.001';
  return `$${dollars.toFixed(dollars > 0 && dollars < 1 ? 3 : 2)}`;
}

/** An unknown price is "unpriced", never $0; a sum that leaves some turns out says so with a plus. */
export function formatCost(totals: { cost_usd: number | null; unpriced_turns: number }): string {
  if (totals.cost_usd === null) return totals.unpriced_turns > 0 ? 'unpriced' : 'no cost known';
  return formatDollars(totals.cost_usd) + (totals.unpriced_turns > 0 ? '+' : '');
}

/** For a table or a figure, where no tokens have no cost to tell. */
export function costLabel(totals: Totals): string {
  return totals.total_tokens > 0 ? formatCost(totals) : '-';
}

export function formatPercent(ratio: number): string {
  return `${Math.round(ratio * 100)}%`;
}

/** In UTC, so that the same records read the same everywhere. */
export function formatInstant(epochMs: number): string {
  return `${new Date(epochMs).toISOString().slice(0, 19).replace('T', ' ')} UTC`;
}

/** `timed_out` as "Timed out". */
export function formatName(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll('_', ' ');
}

export function plural(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? '' : 's'}`;
}
