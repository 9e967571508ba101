import { DEFAULT_THRESHOLDS } from '@blackbox/core/model/thresholds';
import type { Row } from '../frame.ts';
import { requests } from '../measures.ts';
import { bars, card, graph, stackedGraph } from '../panels.ts';
import { type Gain, perMinute, quantile, ranked, recent, series, total } from '../promql.ts';

const { context_info, context_careful } = DEFAULT_THRESHOLDS.ratios;
const STATUS_COLOURS = { completed: 'green', failed: 'red', incomplete: 'orange', blocked: 'purple' };

function percentiles(gain: Gain, histogram: string): Record<string, string> {
  return { p50: quantile(0.5, gain, histogram), p95: quantile(0.95, gain, histogram) };
}

export const traffic: Row = {
  title: 'How did the turns go?',
  panels: [
    card({
      title: 'Turn latency',
      description: 'From a request to the end of its reply, estimated from histogram buckets.',
      query: percentiles(total, 'turn_duration_seconds'),
      unit: 's',
      width: 8,
    }),
    card({
      title: 'Time to first event',
      description: 'From a request to the first event of its reply, estimated from histogram buckets.',
      query: percentiles(total, 'time_to_first_event_seconds'),
      unit: 's',
      width: 8,
    }),
    card({
      title: 'Context fill, p95',
      description: "A turn's input and output over Codex's context window, estimated from histogram buckets.",
      query: quantile(0.95, total, 'context_fill_ratio'),
      unit: 'percentunit',
      width: 8,
      whenEmpty: 'Unknown',
      limits: { orange: context_info, red: context_careful },
    }),
    graph({
      title: 'Turn latency over time',
      description: 'From a request to the end of its reply.',
      query: percentiles(recent, 'turn_duration_seconds'),
      unit: 's',
      width: 8,
    }),
    graph({
      title: 'Time to first event over time',
      description: 'A rise here with a steady context points to the upstream or the network.',
      query: percentiles(recent, 'time_to_first_event_seconds'),
      unit: 's',
      width: 8,
    }),
    graph({
      title: 'Context fill over time',
      description: 'It climbs through a session, and falls at each compaction.',
      query: { p95: quantile(0.95, recent, 'context_fill_ratio') },
      unit: 'percentunit',
      width: 8,
    }).max(1),
    stackedGraph({
      title: 'Request rate',
      description: 'Requests a minute, by how they ended.',
      query: `${perMinute(recent(requests(), 'status'))} > 0`,
      legend: '{{status}}',
      unit: 'reqpm',
      width: 8,
      colours: STATUS_COLOURS,
    }),
    bars({
      title: 'Requests by status',
      description: 'How requests ended. `cancelled` is Codex hanging up; `blocked` is a guard rule.',
      query: ranked(total(requests(), 'status')),
      legend: '{{status}}',
      unit: 'locale',
      width: 8,
    }),
    bars({
      title: 'Tool-call intent',
      description: 'Tool calls that the model asked for, whether or not Codex ran them.',
      query: ranked(total(series('tool_calls_total'), 'tool')),
      legend: '{{tool}}',
      unit: 'locale',
      width: 8,
    }),
  ],
};
