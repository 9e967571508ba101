import uPlot from 'uplot';
import { colorOf } from '../shell/theme.ts';
import { fillOf, type Look } from './legend.tsx';

export interface Series extends Look {
  /** One for each of the chart's `x`; `null` where there is none. */
  values: (number | null)[];
  /** Of a line: whether the area under it is tinted. */
  shaded?: boolean;
}

export interface ChartProps {
  /** Its name, for a screen reader. */
  label: string;
  /** Bars are stacked, the first series at the bottom, and need evenly spaced `x`. */
  kind: 'lines' | 'bars';
  /** Ascending. Epoch milliseconds, unless `formatTick` says otherwise. */
  x: number[];
  series: Series[];
  formatValue(value: number): string;
  /** The tooltip's heading for the point at `index`. */
  describe(index: number): string;
  formatTick?(x: number): string;
  /** The distances that the x axis may leave between ticks. */
  xSteps?: number[];
  /** Default: all of `x`. */
  xRange?: [number, number];
  /** The y axis reaches at least this far. */
  yMax?: number;
  /** Whether the values are whole numbers, so that the y axis shows no fractions. */
  whole?: boolean;
  /** Lines go on across `null`s. */
  spanGaps?: boolean;
  /** Default: every series, where there are several. */
  legend?: Look[];
  height?: number;
  /** In pixels. */
  widestBar?: number;
  /** The width of the y axis, to line the plot up with something else. */
  gutter?: number;
  onPick?(index: number): void;
}

const DENSE_POINTS = 1000;
/** A tick this near to the right edge gets no label, which would be cut off. */
export const LABEL_ROOM = 16;

export const CANVAS_FONT = '11px "Inter Variable", system-ui, sans-serif';
export const WHOLE_STEPS = Array.from({ length: 13 }, (_unused, power) =>
  [1, 2, 5].map((step) => step * 10 ** power),
).flat();

/** `current` gives the latest props, so that new data needs no new plot. */
export function optionsOf(
  current: () => ChartProps,
): Pick<uPlot.Options, 'ms' | 'padding' | 'legend' | 'cursor' | 'scales' | 'axes' | 'series'> {
  const { kind, series, formatTick, xSteps, whole, spanGaps, gutter = 46, widestBar = 36 } = current();
  const axis = { font: CANVAS_FONT, stroke: colorOf('muted'), ticks: { show: false }, gap: 6 };
  return {
    ms: 1,
    padding: [8, 0, 0, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: false, y: false }, points: { show: false } },
    scales: {
      x: { time: !formatTick, range: () => xRangeOf(current()) },
      y: { range: (_plot, _least, most) => [0, Math.max((most ?? 0) * 1.05, current().yMax ?? 0) || 1] },
    },
    axes: [
      {
        ...axis,
        size: formatTick ? 24 : 38,
        space: 80,
        grid: { show: false },
        ...(xSteps && { incrs: xSteps }),
        ...(formatTick && {
          values: (plot, ticks) =>
            ticks.map((tick) => (isAtEdge(plot, tick) ? '' : (current().formatTick?.(tick) ?? ''))),
        }),
      },
      {
        ...axis,
        size: gutter,
        space: 28,
        grid: { stroke: colorOf('grid'), width: 1 },
        ...(whole && { incrs: WHOLE_STEPS }),
        values: (_plot, ticks) => ticks.map((tick) => current().formatValue(tick)),
      },
    ],
    series: [
      {},
      ...(kind === 'bars'
        ? series.map((one) => barOf(one, widestBar)).reverse()
        : series.map((one) => lineOf(one, spanGaps))),
    ],
  };
}

/** uPlot does not stack, so bars get their running sums, the tallest first. */
export function dataOf({ kind, x, series }: ChartProps): uPlot.AlignedData {
  if (kind === 'lines') return [x, ...series.map(({ values }) => values)];
  const sums = x.map(() => 0);
  const tops = series.map(({ values }) =>
    values.map((value, index) => {
      sums[index] = (sums[index] ?? 0) + (value ?? 0);
      return sums[index];
    }),
  );
  return [x, ...tops.reverse()];
}

export function xRangeOf({ kind, x, xRange }: ChartProps): [number, number] {
  const [first = 0, second = first + 1] = x;
  const margin = kind === 'bars' || x.length < 2 ? (second - first) / 2 : 0;
  return xRange ?? [first - margin, (x.at(-1) ?? first) + margin];
}

function isAtEdge(plot: uPlot, tick: number): boolean {
  return plot.valToPos(tick, 'x') > plot.bbox.width / devicePixelRatio - LABEL_ROOM;
}

function barOf(look: Look, widest: number): uPlot.Series {
  return {
    fill: () => fillOf(look),
    width: 0,
    points: { show: false },
    paths: uPlot.paths.bars?.({ size: [0.78, widest], disp: { y0: edge(1), y1: edge(0) } }),
  };
}

/** A bar's top is its own running sum, and its foot is the next series'. */
function edge(offset: number): uPlot.Series.BarsPathBuilderFacet {
  return {
    unit: 1,
    values: ({ data }, index) => Array.from(data[0], (_x, at) => data[index + offset]?.[at] ?? 0),
  };
}

function lineOf({ color, hatched, shaded, values }: Series, spanGaps = false): uPlot.Series {
  // A thin, bare line is drawn faster, which keeps a long session's panning smooth.
  const isDense = values.length > DENSE_POINTS;
  const stroke = colorOf(color);
  return {
    stroke,
    fill: shaded && !isDense ? `color-mix(in srgb, ${stroke} 12%, transparent)` : undefined,
    width: isDense ? 1 : 1.5,
    dash: hatched ? [5, 4] : undefined,
    spanGaps,
    points: { size: 4, width: 0, fill: stroke, space: 6 },
  };
}
