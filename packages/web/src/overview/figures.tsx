import type { OverviewView } from '@blackbox/core/api/views';
import {
  costLabel,
  formatCount,
  formatDuration,
  formatPercent,
  formatShortCount,
  plural,
} from '@blackbox/core/model/format';
import { sumOf } from '@blackbox/core/model/lists';
import { costNote } from '../parts/names.ts';
import { Stat, Stats } from '../parts/panel.tsx';

export function Figures({ view }: { view: OverviewView }) {
  const { totals, sessions, periods, counts } = view;
  const { duration_ms: duration, context_fill: fill } = view.spreads;
  const failed = sumOf(periods, (period) => period.failed);
  const idleRuns = counts.verdict.find(({ key }) => key === 'no_work')?.count ?? 0;
  return (
    <Stats>
      <Stat
        label="Tokens"
        value={<span title={formatCount(totals.total_tokens)}>{formatShortCount(totals.total_tokens)}</span>}
        note={`${formatPercent(totals.cached_input_tokens / (totals.input_tokens || 1))} of input cached`}
      />
      <Stat label="Cost" value={costLabel(totals)} note={costNote(totals)} />
      <Stat label="Turns" value={formatCount(totals.turns)} note={`in ${plural(sessions, 'session')}`} />
      <Stat
        label="Failed turns"
        value={formatCount(failed)}
        note={`${plural(idleRuns, 'run')} did no work`}
      />
      <Stat
        label="Turn latency, p50"
        value={duration ? formatDuration(duration.p50) : '-'}
        note={duration && `p95 ${formatDuration(duration.p95)}`}
      />
      <Stat
        label="Context fill, p95"
        value={fill ? formatPercent(fill.p95) : '-'}
        note={fill && `p50 ${formatPercent(fill.p50)}`}
      />
    </Stats>
  );
}
