import 'uplot/dist/uPlot.min.css';
import './chart.css';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import uPlot from 'uplot';
import { theme } from '../shell/theme.ts';
import { type ChartProps, dataOf, optionsOf, xRangeOf } from './chart-options.ts';
import { Legend, Swatch } from './legend.tsx';
import { useWidth } from './width.ts';

/** Lines or stacked bars. The pointer or the arrow keys read out each point's figures. */
export function Chart(props: ChartProps) {
  const { label, kind, x, series, xRange, legend = series, height = 180, onPick } = props;
  const holder = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot | null>(null);
  const latest = useRef(props);
  latest.current = props;
  const width = useWidth(holder);
  const [pointed, setPointed] = useState<number | null>(null);
  const looks = JSON.stringify([kind, theme.value, series.map(({ label, color }) => [label, color])]);

  useLayoutEffect(() => {
    if (!holder.current || width === 0) return;
    const hooks = { setCursor: [({ cursor }: uPlot) => setPointed(cursor.idx ?? null)] };
    const options = { ...optionsOf(() => latest.current), width, height, hooks };
    const made = new uPlot(options, dataOf(latest.current), holder.current);
    plot.current = made;
    void document.fonts.ready.then(() => plot.current?.redraw(false, true));
    return () => {
      plot.current = null;
      made.destroy();
    };
  }, [looks, width, height]);

  useLayoutEffect(() => plot.current?.setData(dataOf(props)), [x, series, xRange?.[0], xRange?.[1]]);

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === 'Enter' && pointed !== null) onPick?.(pointed);
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const [from, to] = xRangeOf(props);
    const next = x[pointed === null ? x.findIndex((value) => value >= from) : pointed + step];
    if (next !== undefined && next >= from && next <= to) {
      plot.current?.setCursor({ left: plot.current.valToPos(next, 'x'), top: 1 });
    }
  }

  return (
    <figure class="chart">
      <div
        ref={holder}
        style={{ height: `${height}px` }}
        role="slider"
        aria-label={label}
        aria-valuemin={0}
        aria-valuemax={x.length - 1}
        aria-valuenow={pointed ?? 0}
        tabIndex={0}
        onKeyDown={onKeyDown}
        onClick={() => pointed !== null && onPick?.(pointed)}
        onBlur={() => plot.current?.setCursor({ left: -10, top: -10 })}
      />
      <div aria-live="polite">
        {pointed !== null && pointed < x.length && plot.current && (
          <Readout chart={props} plot={plot.current} index={pointed} />
        )}
      </div>
      {legend.length > 1 && <Legend looks={legend} />}
    </figure>
  );
}

function Readout({ chart, plot, index }: { chart: ChartProps; plot: uPlot; index: number }) {
  const left = plot.over.offsetLeft + plot.valToPos(chart.x[index] ?? 0, 'x');
  const side = left < plot.width / 2 ? { left: `${left + 14}px` } : { right: `${plot.width - left + 14}px` };
  const topFirst = chart.kind === 'bars' ? chart.series.toReversed() : chart.series;
  return (
    <div class="tooltip" style={{ top: '0', ...side }}>
      <h3>{chart.describe(index)}</h3>
      {topFirst.map((one) => {
        const value = one.values[index] ?? null;
        return (
          value !== null && (
            <p key={one.label} class="readout">
              <span class="clipped">
                <Swatch look={one} />
                {one.label}
              </span>
              <span class="number">{chart.formatValue(value)}</span>
            </p>
          )
        );
      })}
    </div>
  );
}
