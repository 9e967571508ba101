import { formatCount, formatPercent, formatShortCount } from '@blackbox/core/model/format';
import { endOf, type Turn } from '@blackbox/core/model/turn';
import { contextSizes } from '@blackbox/core/postmortem/measures';
import { useMemo } from 'preact/hooks';
import { Chart } from '../../parts/chart.tsx';
import type { Series } from '../../parts/chart-options.ts';
import type { FlightRecord } from '../record.ts';
import { select } from '../selection.ts';
import { formatTick, TICK_STEPS } from './ticks.ts';
import type { Span } from './zoom.ts';

interface ContextChartProps {
  record: FlightRecord;
  view: Span;
  step: number;
  gutter: number;
}

const MOST_THREADS = 12;

/** How full each thread's window was after each turn, on the timeline's own axis. */
export function ContextChart({ record, view, step, gutter }: ContextChartProps) {
  const { turns, x, series, hasWindow } = useMemo(() => plotOf(record), [record]);
  if (turns.length === 0) return null;

  const title = hasWindow ? 'Context fill' : 'Context, in tokens';
  return (
    <div class="context">
      <h3>
        {title} {series.length > 1 && <span class="panel-note">Subagents and other threads are dashed</span>}
      </h3>
      <Chart
        label={title}
        kind="lines"
        x={x}
        series={series}
        legend={[]}
        xRange={[view.from, view.to]}
        xSteps={TICK_STEPS}
        yMax={hasWindow ? 1 : undefined}
        formatValue={hasWindow ? formatPercent : formatShortCount}
        formatTick={(time) => formatTick(time, step)}
        describe={(index) => `After turn ${formatCount(record.numbers.get(turns[index]?.id ?? 0) ?? 0)}`}
        gutter={gutter}
        height={124}
        spanGaps
        onPick={(index) => select(record, turns[index])}
      />
    </div>
  );
}

function plotOf({ report, start }: FlightRecord): {
  turns: Turn[];
  x: number[];
  series: Series[];
  hasWindow: boolean;
} {
  const { turns: measured, hasWindow, sizeOf } = contextSizes(report);
  const sized = new Set(measured.map(({ thread_id }) => thread_id));
  const threads = report.by_thread.filter(({ thread_id }) => sized.has(thread_id)).slice(0, MOST_THREADS);
  const shown = new Set(threads.map(({ thread_id }) => thread_id));
  const turns = measured
    .filter(({ thread_id }) => shown.has(thread_id))
    .sort((left, right) => endOf(left) - endOf(right));

  const series = threads.map(({ thread_id, name }, index) => ({
    ...(index === 0 ? { color: 'blue', shaded: true } : { color: 'slate', hatched: true }),
    label: name,
    values: turns.map((turn) => (turn.thread_id === thread_id ? sizeOf(turn) : null)),
  }));
  return { turns, x: turns.map((turn) => endOf(turn) - start), series, hasWindow };
}
