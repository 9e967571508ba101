import { formatPercent, formatShortCount } from '../../model/format.ts';
import { groupBy } from '../../model/lists.ts';
import { endOf } from '../../model/turn.ts';
import { contextSizes } from '../measures.ts';
import type { Postmortem } from '../postmortem.ts';
import { html, type Markup } from './markup.ts';
import {
  figure,
  type Legend,
  multiples,
  roundStep,
  type Scale,
  TOP,
  timeAxis,
  timeScale,
  valueAxis,
} from './plot.ts';

const BOTTOM = 150;
const MOST_THREADS = 12;
const MOST_DOTS = 60;

/** How full each thread's window was after each turn; in tokens where no window is known. */
export function contextChart(report: Postmortem): Markup | null {
  const { turns, hasWindow, sizeOf } = contextSizes(report);
  if (turns.length === 0) return null;

  const peak = turns.reduce((highest, turn) => Math.max(highest, sizeOf(turn)), 1);
  const step = hasWindow ? Math.ceil(peak / 2) / 4 : roundStep(peak / 4);
  const ceiling = Math.ceil(peak / step) * step;
  const yOf: Scale = (size) => BOTTOM - (size / ceiling) * (BOTTOM - TOP);
  const xOf = timeScale(report);

  const threads = [...groupBy(turns, ({ thread_id }) => thread_id).values()].slice(0, MOST_THREADS);
  const lines = threads.map((ofThread, index) => {
    const points = thinned(ofThread.map((turn) => ({ x: xOf(endOf(turn)), y: yOf(sizeOf(turn)) })));
    const dots =
      points.length > MOST_DOTS ? [] : points.map(({ x, y }) => html`<circle cx="${x}" cy="${y}" r="2.5"/>`);
    const coordinates = points.map(({ x, y }) => html`${x},${y} `);
    return html`<g class="line ${index === 0 ? 'model' : 'other'}"><polyline points="${coordinates}"/>${dots}</g>`;
  });

  const legend: Legend = [
    ['model', 'Main thread'],
    ['other', 'Other threads, dashed'],
  ];
  const axis = valueAxis(multiples(step, ceiling), yOf, hasWindow ? formatPercent : formatShortCount);
  return figure(
    hasWindow ? 'Context fill' : 'Context, in tokens',
    threads.length > 1 ? legend : [],
    BOTTOM,
    html`${timeAxis(report, BOTTOM)}${axis}${lines.toReversed()}`,
  );
}

interface Point {
  x: number;
  y: number;
}

/** Keeps the highest and the lowest of each pixel column, so that no peak or compaction is lost. */
function thinned(points: Point[]): Point[] {
  return [...groupBy(points, ({ x }) => Math.round(x)).values()].flatMap((column) => {
    const byHeight = column.toSorted((left, right) => left.y - right.y);
    return column.filter((point) => point === byHeight[0] || point === byHeight.at(-1));
  });
}
