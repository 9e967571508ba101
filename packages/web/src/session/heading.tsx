import {
  costLabel,
  formatCount,
  formatDuration,
  formatPercent,
  formatShortCount,
  plural,
} from '@blackbox/core/model/format';
import { inert } from '@blackbox/core/model/inert';
import { formatOffset } from '@blackbox/core/postmortem/history';
import { orDash } from '@blackbox/core/postmortem/section';
import { Activity, elapsedSince } from '../parts/clock.tsx';
import { costNote, modelLabel, projectLabel, timeLabel } from '../parts/names.ts';
import { Stat, Stats } from '../parts/panel.tsx';
import { Advice, Standing, toneStyle } from '../parts/standing.tsx';
import { useTitle } from '../shell/address.tsx';
import type { FlightRecord } from './record.ts';
import { Export } from './report.tsx';

/** More digits than this would not fit. */
const LONGEST_COUNT = 100_000_000;

export function Heading({ record: { report, outline, receivedAt } }: { record: FlightRecord }) {
  const { outcome, started_at: startedAt } = report;
  const project = projectLabel(report.project);
  useTitle(`${project} · ${outline.headline}`);
  return (
    <>
      <header class="session-head">
        <div>
          <div class="session-title">
            <h1>{project}</h1>
            <Standing {...outcome} />
            <Activity doing={report.decision} receivedAt={receivedAt} />
          </div>
          <p class="muted">
            {modelLabel(report.model)} · {orDash(startedAt, timeLabel)} · {inert(report.session_id ?? '')}
          </p>
        </div>
        <div class="controls">
          <Export report={report} format="markdown" copyLabel="Copy postmortem" />
        </div>
      </header>
      {(outcome.cause !== null || outline.tone === 'stop') && (
        <section class="panel outcome" style={toneStyle(outline.tone)} aria-label="Outcome">
          {outcome.cause && <code>{outcome.cause}</code>}
          <Advice summary={outline.summary} nextAction={outline.nextAction} />
        </section>
      )}
    </>
  );
}

export function Figures({ record }: { record: FlightRecord }) {
  const { totals, decision, by_thread: threads, lost, live } = record.report;
  const { used_tokens: used, window_tokens: window, ratio } = decision.context;
  const unknown = totals.turns_without_usage;
  return (
    <Stats>
      <Stat
        label="Duration"
        value={<Duration record={record} />}
        note={live ? 'so far' : lostNote(lost.retry_ms, lost.stall_ms)}
      />
      <Stat
        label="Turns"
        value={formatCount(totals.turns)}
        note={
          unknown > 0 ? `${formatCount(unknown)} without usage` : `in ${plural(threads.length, 'thread')}`
        }
      />
      <Stat
        label="Tokens"
        value={(totals.total_tokens < LONGEST_COUNT ? formatCount : formatShortCount)(totals.total_tokens)}
        note={`${formatShortCount(totals.input_tokens)} in · ${formatShortCount(totals.output_tokens)} out`}
      />
      <Stat
        label="Cached"
        value={
          totals.input_tokens > 0 ? formatPercent(totals.cached_input_tokens / totals.input_tokens) : '-'
        }
        note="of the input"
      />
      <Stat label="Cost" value={costLabel(totals)} note={costNote(totals)} />
      <Stat
        label="Context"
        value={ratio === null ? orDash(used || null, formatShortCount) : formatPercent(ratio)}
        note={window === null ? 'window unknown' : `${formatShortCount(used)} of ${formatShortCount(window)}`}
      />
    </Stats>
  );
}

function Duration({ record: { report, receivedAt } }: { record: FlightRecord }) {
  if (!report.live) return <>{formatDuration(report.time.total_ms)}</>;
  return <>{formatOffset(report.time.total_ms + elapsedSince(receivedAt))}</>;
}

/** The two can overlap, so only the larger is named. */
function lostNote(retryMs: number, stallMs: number): string | null {
  if (stallMs > retryMs) return `${formatDuration(stallMs)} lost to stalls`;
  return retryMs > 0 ? `${formatDuration(retryMs)} lost to retries` : null;
}
