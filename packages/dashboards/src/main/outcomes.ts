import type { Row } from '../frame.ts';
import { requests } from '../measures.ts';
import { bars, card } from '../panels.ts';
import { orZero, ranked, series, total } from '../promql.ts';

export const outcomes: Row = {
  title: 'What went wrong in this time range?',
  panels: [
    card({
      title: 'Requests',
      description: 'Model requests that ended, retries included and prewarms left out.',
      query: orZero(total(requests())),
      unit: 'locale',
      width: 6,
    }),
    card({
      title: 'Failed requests',
      description: 'Requests that the upstream failed or left incomplete.',
      query: orZero(total(requests('status=~"failed|incomplete"'))),
      unit: 'locale',
      width: 6,
      limits: { orange: 1 },
    }),
    card({
      title: 'Runs that did no work',
      description: 'Runs in which Codex exited 0 with nothing to show for it.',
      query: orZero(total(series('runs_total', 'verdict="no_work"'))),
      unit: 'locale',
      width: 6,
      limits: { red: 1 },
    }),
    card({
      title: 'Records dropped',
      description: 'Records that the recorder lost. Their traffic was forwarded, but totals may be low.',
      query: orZero(total(series('records_dropped_total'))),
      unit: 'locale',
      width: 6,
      limits: { red: 1 },
    }),
    bars({
      title: 'Causes',
      description: 'Findings raised, by cause. `blackbox postmortem` gives their evidence.',
      query: ranked(total(series('findings_total'), 'cause')),
      legend: '{{cause}}',
      unit: 'locale',
      width: 6,
    }),
    bars({
      title: 'Run verdicts',
      description: "How runs ended, which Codex's exit code alone does not tell.",
      query: ranked(total(series('runs_total'), 'verdict')),
      legend: '{{verdict}}',
      unit: 'locale',
      width: 6,
    }),
    bars({
      title: 'Guard blocks',
      description: 'Requests that a guard rule refused, by rule.',
      query: ranked(total(series('guard_blocks_total'), 'rule')),
      legend: '{{rule}}',
      unit: 'locale',
      width: 6,
    }),
    bars({
      title: 'Model fallback',
      description: 'Turns answered by another model than the one asked for.',
      query: ranked(total(series('model_fallback_total'), 'requested', 'served')),
      legend: '{{requested}} → {{served}}',
      unit: 'locale',
      width: 6,
    }),
  ],
};
