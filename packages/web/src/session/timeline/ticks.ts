import { DAY_MS } from '@blackbox/core/model/calendar';
import { formatOffset } from '@blackbox/core/postmortem/history';
import { TICK_SECONDS } from '@blackbox/core/postmortem/html/plot';
import type { Span } from './zoom.ts';

const LEAST_GAP = 80;

export const TICK_STEPS = [
  ...[10, 20, 50, 100, 200, 500],
  ...TICK_SECONDS.map((seconds) => seconds * 1000),
  ...[1, 2, 5, 10, 30, 100, 1000].map((days) => days * DAY_MS),
];

export function tickStep({ from, to }: Span, width: number): number {
  return TICK_STEPS.find((step) => (step / (to - from)) * width >= LEAST_GAP) ?? to - from;
}

export function ticksOf({ from, to }: Span, step: number): number[] {
  const first = Math.ceil(from / step);
  return Array.from(
    { length: Math.floor(to / step) - first + 1 },
    (_unused, index) => (first + index) * step,
  );
}

export function formatTick(time: number, step: number): string {
  if (step >= DAY_MS) return `${time / DAY_MS} d`;
  if (step >= 1000) return formatOffset(time);
  const digits = step >= 100 ? 1 : 2;
  return formatOffset(time) + ((time % 1000) / 1000).toFixed(digits).slice(1);
}
