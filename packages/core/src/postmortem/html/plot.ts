import { formatOffset } from '../history.ts';
import type { Postmortem } from '../postmortem.ts';
import { html, type Markup } from './markup.ts';

// All charts share these edges, so that those over time line up.
const WIDTH = 960;
export const LEFT = 84;
export const RIGHT = WIDTH - 20;
export const TOP = 10;
const AXIS_HEIGHT = 24;

const MOST_TICKS = 8;
export const TICK_SECONDS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600, 43_200];
const DAY_SECONDS = 86_400;

export type Scale = (value: number) => number;
export type Legend = [className: string, label: string][];

export function figure(title: string, legend: Legend, height: number, drawing: Markup): Markup {
  const keys = legend.map(([className, label]) => html`<li><i class="${className}"></i>${label}</li>`);
  return html`
    <figure>
      <figcaption><h2>${title}</h2><ul class="legend">${keys}</ul></figcaption>
      <div class="scroll">
        <svg viewBox="0 0 ${WIDTH} ${height + AXIS_HEIGHT}" role="img" aria-label="${title}">${drawing}</svg>
      </div>
    </figure>`;
}

export function timeScale({ started_at: start, time }: Postmortem): Scale {
  return (at) => LEFT + Math.min(1, Math.max(0, (at - (start ?? 0)) / (time.total_ms || 1))) * (RIGHT - LEFT);
}

export function timeAxis(report: Postmortem, bottom: number): Markup[] {
  const seconds = report.time.total_ms / 1000;
  const least = seconds / MOST_TICKS;
  const step = TICK_SECONDS.find((size) => size >= least) ?? Math.ceil(least / DAY_SECONDS) * DAY_SECONDS;
  const xOf = timeScale(report);
  return multiples(step, seconds).map((second) => {
    const x = xOf((report.started_at ?? 0) + second * 1000);
    const label = step >= DAY_SECONDS ? `${second / DAY_SECONDS} d` : formatOffset(second * 1000);
    return html`<path class="grid" d="M${x} ${TOP}V${bottom}"/>${tickLabel(x, bottom, label)}`;
  });
}

export function tickLabel(x: number, bottom: number, label: string): Markup {
  return html`<text x="${x}" y="${bottom + 17}" text-anchor="middle">${label}</text>`;
}

export function valueAxis(values: number[], yOf: Scale, format: (value: number) => string): Markup[] {
  return values.map(
    (value) => html`
      <path class="grid" d="M${LEFT} ${yOf(value)}H${RIGHT}"/>
      <text x="${LEFT - 10}" y="${yOf(value) + 4}" text-anchor="end">${format(value)}</text>`,
  );
}

/** The least whole number of 1, 2 or 5 times a power of ten that reaches `least`. */
export function roundStep(least: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, least)));
  return power * ([1, 2, 5].find((factor) => power * factor >= least) ?? 10);
}

export function multiples(step: number, upTo: number): number[] {
  return Array.from({ length: Math.floor(upTo / step) + 1 }, (_unused, index) => index * step);
}
