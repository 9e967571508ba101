import { DEFAULT_THRESHOLDS } from '@blackbox/core/model/thresholds';
import { COST, cacheHitRatio, QUOTA, QUOTA_LEGEND, TOKENS } from './measures.ts';
import { bars, card, type Panel } from './panels.ts';
import { orZero, ranked, total } from './promql.ts';

const TOKEN_LABELS = {
  model: 'Tokens by the model that answered.',
  kind: 'The four kinds do not overlap, so they sum to the total.',
  purpose: 'Why the turns were made. Polls, subagents and compactions are easy to overlook.',
  host: 'Tokens by machine.',
};

export function usageCards(): Panel[] {
  return [
    card({
      title: 'Tokens',
      description: 'Input and output, prewarms left out. `blackbox usage` reads the same from the database.',
      query: orZero(total(TOKENS)),
      unit: 'locale',
      width: 8,
    }),
    card({
      title: 'Cache hit ratio',
      description: 'The share of input tokens that came from the prompt cache.',
      query: cacheHitRatio(total),
      unit: 'percentunit',
      width: 8,
    }),
    card({
      title: 'Cost',
      description: 'The API price of the turns that have one. A model with no known price adds nothing.',
      query: `${total(COST)} > 0`,
      unit: 'currencyUSD',
      width: 8,
      whenEmpty: 'No priced turn',
    }),
  ];
}

export function tokensBy(label: keyof typeof TOKEN_LABELS): Panel {
  return bars({
    title: `Tokens by ${label}`,
    description: TOKEN_LABELS[label],
    query: ranked(total(TOKENS, label)),
    legend: `{{${label}}}`,
    unit: 'short',
    width: 6,
  });
}

export function quotaWindows(): Panel {
  return bars({
    title: 'Quota windows',
    description: 'The used share of each window, as the upstream last reported it. API keys have none.',
    query: QUOTA,
    legend: QUOTA_LEGEND,
    unit: 'percentunit',
    width: 6,
    whenEmpty: 'Not reported',
    limits: { red: DEFAULT_THRESHOLDS.ratios.quota_low },
  }).max(1);
}
