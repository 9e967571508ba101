import { formatCount, formatShortCount } from '../../model/format.ts';
import { sumOf } from '../../model/lists.ts';
import { TOKEN_KINDS } from '../../model/usage.ts';
import { listedTurns } from '../history.ts';
import { meanOf } from '../measures.ts';
import type { Postmortem } from '../postmortem.ts';
import { html, type Markup } from './markup.ts';
import { figure, LEFT, multiples, RIGHT, roundStep, type Scale, TOP, tickLabel, valueAxis } from './plot.ts';

const BOTTOM = 170;
const MOST_BARS = 160;
const WIDEST_SLOT = 44;

/** From the bottom of a bar up. */
const STACK: [kind: keyof typeof TOKEN_KINDS, label: string][] = [
  ['cached_input', 'Cached input'],
  ['uncached_input', 'Uncached input'],
  ['reasoning_output', 'Reasoning'],
  ['visible_output', 'Visible output'],
];

/** A stacked bar for each turn or, in a long session, for the mean of several. */
export function tokensChart(report: Postmortem): Markup | null {
  if (report.totals.total_tokens === 0) return null;
  const turns = listedTurns(report);
  const perBar = Math.ceil(turns.length / MOST_BARS);
  const groups = multiples(perBar, turns.length - 1).map((start) => turns.slice(start, start + perBar));

  const peak = Math.max(1, ...groups.map((group) => meanOf(group, ({ total_tokens }) => total_tokens)));
  const step = roundStep(peak / 5);
  const ceiling = Math.ceil(peak / step) * step;
  const yOf: Scale = (tokens) => BOTTOM - (tokens / ceiling) * (BOTTOM - TOP);
  const slot = Math.min(WIDEST_SLOT, (RIGHT - LEFT) / groups.length);

  const layers = STACK.map(([kind], layer) => {
    const outlines = groups.map((group, index) => {
      const below = sumOf(STACK.slice(0, layer), ([lower]) => meanOf(group, TOKEN_KINDS[lower]));
      const above = below + meanOf(group, TOKEN_KINDS[kind]);
      return html`M${LEFT + slot * (index + 0.1)} ${yOf(below)}V${yOf(above)}h${slot * 0.8}V${yOf(below)}z`;
    });
    return html`<path class="${kind}" d="${outlines}"/>`;
  });
  const numbers = new Set([1, ...multiples(roundStep(turns.length / 12), turns.length).slice(1)]);
  const ticks = [...numbers].map((number) =>
    tickLabel(LEFT + (slot * (number - 0.5)) / perBar, BOTTOM, formatCount(number)),
  );

  return figure(
    perBar === 1 ? 'Tokens per turn' : `Tokens per turn, each bar the mean of ${formatCount(perBar)}`,
    STACK,
    BOTTOM,
    html`${valueAxis(multiples(step, ceiling), yOf, formatShortCount)}${layers}${ticks}`,
  );
}
