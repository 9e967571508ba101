import { framed, type Row } from './frame.ts';
import { COST, cacheHitRatio, QUOTA, QUOTA_LEGEND, requests, TOKENS } from './measures.ts';
import { bars, graph, stackedGraph } from './panels.ts';
import { perHour, perMinute, ranked, ratio, recent, series, total } from './promql.ts';
import { quotaWindows, tokensBy, usageCards } from './usage-panels.ts';

const totals: Row = {
  title: 'Where did the tokens go?',
  panels: [...usageCards(), tokensBy('model'), tokensBy('kind'), tokensBy('purpose'), tokensBy('host')],
};

const quota: Row = {
  title: 'How much quota is left?',
  panels: [
    quotaWindows(),
    graph({
      title: 'Quota over time',
      description: 'The used share of each window. It falls to 0 when the window resets.',
      query: QUOTA,
      legend: QUOTA_LEGEND,
      unit: 'percentunit',
      width: 9,
      whenEmpty: 'Not reported',
    }).max(1),
    stackedGraph({
      title: 'Tokens a minute',
      description: 'By purpose. Read it beside the quota to see what a steep climb was spent on.',
      query: `${perMinute(recent(TOKENS, 'purpose'))} > 0`,
      legend: '{{purpose}}',
      unit: 'short',
      width: 9,
    }),
  ],
};

const cost: Row = {
  title: 'What did it cost?',
  panels: [
    ...['model', 'host'].map((label) =>
      bars({
        title: `Cost by ${label}`,
        description: 'At API prices, whatever the login. A model with no known price adds nothing.',
        query: ranked(total(COST, label)),
        legend: `{{${label}}}`,
        unit: 'currencyUSD',
        width: 6,
        whenEmpty: 'No priced turn',
      }),
    ),
    stackedGraph({
      title: 'Cost an hour',
      description: 'The pace of spending, by model.',
      query: `${perHour(recent(COST, 'model'))} > 0`,
      legend: '{{model}}',
      unit: 'currencyUSD',
      width: 12,
      whenEmpty: 'No priced turn',
    }),
  ],
};

const waste: Row = {
  title: 'What could be saved?',
  panels: [
    bars({
      title: 'Tokens a request',
      description:
        'By purpose. A poll sends the whole context again only to ask whether a tool has finished.',
      query: ranked(ratio(total(TOKENS, 'purpose'), total(requests('status!="blocked"'), 'purpose'))),
      legend: '{{purpose}}',
      unit: 'short',
      width: 6,
    }),
    bars({
      title: 'Uncached input by purpose',
      description: 'Input that missed the prompt cache, and so was charged in full.',
      query: ranked(total(series('tokens_total', 'kind="uncached_input"'), 'purpose')),
      legend: '{{purpose}}',
      unit: 'short',
      width: 6,
    }),
    graph({
      title: 'Cache hit ratio over time',
      description: 'By model. It drops after a long pause, and when the model, tools or instructions change.',
      query: cacheHitRatio(recent, 'model'),
      legend: '{{model}}',
      unit: 'percentunit',
      width: 12,
    }).max(1),
  ],
};

export const spend = framed({
  uid: 'codex-blackbox-spend',
  title: 'Codex Blackbox: spend and quota',
  description: 'What used the tokens, the quota and the money.',
  range: '24h',
  refresh: '1m',
  rows: [totals, quota, cost, waste],
});
