import { formatCount, formatShortCount } from '@blackbox/core/model/format';
import { endOf, type Turn } from '@blackbox/core/model/turn';
import { multiples } from '@blackbox/core/postmortem/html/plot';
import { meanOf } from '@blackbox/core/postmortem/measures';
import { useMemo } from 'preact/hooks';
import { Chart } from '../parts/chart.tsx';
import { WHOLE_STEPS } from '../parts/chart-options.ts';
import { TOKEN_LOOKS } from '../parts/legend.tsx';
import { Panel } from '../parts/panel.tsx';
import { query } from '../shell/address.tsx';
import type { FlightRecord } from './record.ts';
import { select } from './selection.ts';
import { fitted, type Span, spanIn } from './timeline/zoom.ts';

const MOST_BARS = 120;

/** A bar for each turn in the timeline's view or, where they are many, for the mean of several. */
export function TokensChart({ record }: { record: FlightRecord }) {
  // From the address, which changes only once a pan or a zoom has come to rest.
  const asked = spanIn(query.value);
  const span = asked && fitted(asked, record.report.time.total_ms);
  const [first, last] = turnsWithin(record, span);
  const perBar = Math.max(1, Math.ceil((last - first + 1) / MOST_BARS));
  // Groups start on whole multiples, so that a bar keeps its height while the view pans.
  const base = first - (first % perBar);
  const { x, series } = useMemo(() => {
    const starts = multiples(perBar, last - base).map((offset) => base + offset);
    const groups = starts.map((start) => record.turns.slice(start, start + perBar));
    const meanOrNull = (group: Turn[], look: (typeof TOKEN_LOOKS)[number]): number | null =>
      group.some(({ usage }) => usage) ? meanOf(group, look.countOf) : null;
    return {
      x: starts.map((start) => start + 1),
      series: TOKEN_LOOKS.map((look) => ({
        ...look,
        values: groups.map((group) => meanOrNull(group, look)),
      })),
    };
  }, [record, base, last, perBar]);

  function describe(index: number): string {
    const from = x[index] ?? 0;
    const to = Math.min(from + perBar - 1, record.turns.length);
    return from === to ? `Turn ${formatCount(from)}` : `Turns ${formatCount(from)} to ${formatCount(to)}`;
  }

  const notes = [
    span && (last < first ? 'No turn is in view' : 'The turns in view'),
    perBar > 1 && `Each bar is the mean of ${formatCount(perBar)}`,
  ];
  return (
    <Panel title="Tokens per turn" note={notes.filter(Boolean).join(' · ')}>
      <Chart
        label="Tokens per turn"
        kind="bars"
        x={x}
        series={series}
        formatValue={formatShortCount}
        formatTick={formatCount}
        xSteps={WHOLE_STEPS}
        describe={describe}
        height={156}
        whole
        onPick={(index) => select(record, record.turns[(x[index] ?? 0) - 1])}
      />
    </Panel>
  );
}

/** The indexes of the first and the last. The last is the lower where the span holds none. */
function turnsWithin({ turns, start }: FlightRecord, span: Span | null): [first: number, last: number] {
  if (span === null) return [0, turns.length - 1];
  const first = turns.findIndex((turn) => endOf(turn) - start >= span.from);
  const last = turns.findLastIndex((turn) => turn.started_at - start <= span.to);
  return first < 0 ? [0, -1] : [first, last];
}
