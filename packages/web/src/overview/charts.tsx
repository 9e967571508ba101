import type { OverviewView, Spreads, Step } from '@blackbox/core/api/views';
import { DAY_MS, HOUR_MS } from '@blackbox/core/model/calendar';
import {
  formatCount,
  formatDollars,
  formatDuration,
  formatPercent,
  formatShortCount,
} from '@blackbox/core/model/format';
import type { Totals } from '@blackbox/core/model/usage';
import { costNotes } from '@blackbox/core/usage/wording';
import { Chart } from '../parts/chart.tsx';
import type { ChartProps } from '../parts/chart-options.ts';
import { Choice } from '../parts/choice.tsx';
import { TOKEN_LOOKS } from '../parts/legend.tsx';
import { timeLabel } from '../parts/names.ts';
import { Panel } from '../parts/panel.tsx';
import { Prose } from '../parts/prose.tsx';
import { query, setQuery } from '../shell/address.tsx';
import { zoomTo } from './filters.tsx';

type TimeAxis = Omit<ChartProps, 'label' | 'kind' | 'series' | 'formatValue'>;

const SMALL_HEIGHT = 150;
const STEPS: Record<Step, { note: string; ms: number }> = {
  quarter_hour: { note: 'Per quarter of an hour', ms: HOUR_MS / 4 },
  hour: { note: 'Per hour', ms: HOUR_MS },
  day: { note: 'Per day', ms: DAY_MS },
  week: { note: 'Per week', ms: 7 * DAY_MS },
  month: { note: 'Per month', ms: 30 * DAY_MS },
};
/** uPlot takes 30 days for a calendar month, and 365 for a year. */
const TICK_DISTANCES = [
  ...[0.25, 0.5, 1, 2, 3, 6, 12].map((hours) => hours * HOUR_MS),
  ...[1, 2, 3, 5, 7, 15, 30, 60, 90, 180, 365, 730, 1825, 9125].map((days) => days * DAY_MS),
];
const MEASURES = [
  ['tokens', 'Tokens'],
  ['cost', 'Cost'],
] as const;

export function SpendChart({ view }: { view: OverviewView }) {
  const { periods, step, totals, quota } = view;
  const isCost = query.value.get('chart') === 'cost';
  const title = isCost ? 'Cost' : 'Tokens';
  const series = isCost
    ? [{ label: title, color: 'blue', values: periods.map((period) => period.totals.cost_usd) }]
    : TOKEN_LOOKS.map((look) => ({ ...look, values: periods.map((period) => look.countOf(period.totals)) }));
  const choice = (
    <Choice
      label="Measure"
      options={MEASURES}
      value={isCost ? 'cost' : 'tokens'}
      onChange={(measure) => setQuery({ chart: measure === 'cost' ? measure : null })}
    />
  );

  return (
    <Panel
      title={`${title} over time`}
      note={
        <>
          {STEPS[step].note}
          {step !== 'quarter_hour' && <span class="wide-only">. Pick a bar to zoom in</span>}
        </>
      }
      controls={choice}
    >
      <Chart
        {...timeAxis(view)}
        label={`${title} over time`}
        kind="bars"
        series={series}
        formatValue={isCost ? formatDollars : formatShortCount}
        whole={!isCost}
        gutter={56}
        height={220}
      />
      <p class="stat-note">
        <Prose text={isCost ? costNotes(totals, quota).join(' ') : kindsOf(totals)} />
      </p>
    </Panel>
  );
}

function kindsOf(totals: Totals): string {
  const kinds = TOKEN_LOOKS.map(
    ({ label, countOf }) => `${formatShortCount(countOf(totals))} ${label.toLowerCase()}`,
  );
  return `In all: ${kinds.join(', ')}.`;
}

export function TurnCharts({ view }: { view: OverviewView }) {
  const { periods, step } = view;
  const series = [
    {
      label: 'Not failed',
      color: 'pale-blue',
      values: periods.map(({ totals, failed }) => totals.turns - failed),
    },
    { label: 'Failed', color: 'rose', hatched: true, values: periods.map(({ failed }) => failed) },
  ];
  return (
    <div class="pairs">
      <Panel title="Turns" note={STEPS[step].note}>
        <Chart
          {...timeAxis(view)}
          label="Turns over time"
          kind="bars"
          series={series}
          formatValue={formatCount}
          whole
          height={SMALL_HEIGHT}
        />
      </Panel>
      <SpreadChart view={view} measure="context_fill" title="Context fill" format={formatPercent} yMax={1} />
      <SpreadChart view={view} measure="duration_ms" title="Turn latency" format={formatDuration} />
      <SpreadChart view={view} measure="first_event_ms" title="Time to first event" format={formatDuration} />
    </div>
  );
}

interface SpreadProps {
  view: OverviewView;
  measure: keyof Spreads;
  title: string;
  format(value: number): string;
  yMax?: number;
}

function SpreadChart({ view, measure, title, format, yMax }: SpreadProps) {
  const whole = view.spreads[measure];
  if (whole === null) {
    return (
      <Panel title={title}>
        <p class="muted">Not known for any turn in this range.</p>
      </Panel>
    );
  }

  const valuesOf = (rank: 'p50' | 'p95'): (number | null)[] =>
    view.periods.map(({ spreads }) => spreads[measure]?.[rank] ?? null);
  const series = [
    { label: 'p95', color: 'violet', hatched: true, values: valuesOf('p95') },
    { label: 'p50', color: 'blue', values: valuesOf('p50') },
  ];
  return (
    <Panel title={title} note={`p50 ${format(whole.p50)} · p95 ${format(whole.p95)}`}>
      <Chart
        {...timeAxis(view)}
        label={`${title} over time`}
        kind="lines"
        series={series}
        formatValue={format}
        yMax={yMax}
        height={SMALL_HEIGHT}
      />
    </Panel>
  );
}

function timeAxis({ periods, step, until }: OverviewView): TimeAxis {
  const x = periods.map(({ starts_at }) => starts_at);
  const [first, last, { ms }] = [x[0] ?? 0, x.at(-1) ?? 0, STEPS[step]];
  // Room for the last bar, and for the label under it.
  const margin = Math.max(ms / 2, (last - first) * 0.03);
  return {
    x,
    xRange: [first - ms / 2, last + margin],
    xSteps: TICK_DISTANCES.filter((distance) => distance >= ms),
    widestBar: 72,
    spanGaps: ms >= DAY_MS,
    describe: (index) => periodLabel(x[index] ?? 0, step),
    onPick: step === 'quarter_hour' ? undefined : (index) => zoomTo(x[index] ?? 0, x[index + 1] ?? until),
  };
}

function periodLabel(at: number, step: Step): string {
  const date = (options: Intl.DateTimeFormatOptions): string =>
    new Date(at).toLocaleDateString(undefined, options);
  if (step === 'month') return date({ month: 'long', year: 'numeric' });
  if (step === 'week') return `Week of ${date({ dateStyle: 'medium' })}`;
  return step === 'day' ? date({ dateStyle: 'full' }) : timeLabel(at);
}
