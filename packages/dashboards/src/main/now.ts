import { DEFAULT_THRESHOLDS } from '@blackbox/core/model/thresholds';
import { BigValueTextMode } from '@grafana/grafana-foundation-sdk/common';
import type { Row } from '../frame.ts';
import { card } from '../panels.ts';
import { series } from '../promql.ts';

const STATE_COLOURS = {
  watching: 'blue',
  healthy: 'green',
  careful: 'yellow',
  cooldown: 'orange',
  stop: 'red',
  blocked: 'purple',
};

export const now: Row = {
  title: 'Is anything wrong now?',
  panels: [
    card({
      title: 'Sessions by state',
      description: 'Live sessions by their decision. `blackbox status` gives the reason and the next step.',
      query: `sum by (state) (${series('sessions')}) > 0`,
      legend: '{{state}}',
      unit: 'none',
      width: 12,
      whenEmpty: 'No live session',
      colours: STATE_COLOURS,
    }).textMode(BigValueTextMode.ValueAndName),
    card({
      title: 'Turns in flight',
      description: 'Model requests that have started and not ended.',
      query: `sum(${series('turns_in_flight')})`,
      unit: 'none',
      width: 4,
      whenEmpty: 'Unknown',
    }),
    card({
      title: 'Longest silence',
      description: 'The longest that a turn in flight has now gone without progress. Keepalives are none.',
      query: `max(${series('longest_silence_seconds')})`,
      unit: 's',
      width: 4,
      whenEmpty: 'Unknown',
      limits: { orange: DEFAULT_THRESHOLDS.durations.stall_warning / 1000 },
    }),
    card({
      title: 'Recorders down',
      description: 'Recorders that Prometheus cannot scrape. `blackbox doctor` on their host says why.',
      // The job variable lists only recorders that answered within the range, so ours is named too.
      query: 'sum(1 - up{job=~"$job|codex-blackbox", instance=~"$instance", host=~"$host"})',
      unit: 'none',
      width: 4,
      whenEmpty: 'Unknown',
      limits: { red: 1 },
    }),
  ],
};
