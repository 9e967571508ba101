import { expect, test } from 'vitest';
import { formatCost } from './format.ts';
import { costOf } from './prices.ts';
import { addTotals, totalsOfTurn, usageOf } from './usage.ts';

const usage = usageOf({ input: 100_000, cached: 90_000, output: 1000, reasoning: 400 });

test('a published price counts cached input at its own rate, and reasoning once', () => {
  // $1.25, $0.125 and $10 a million.
  expect(costOf(usage, 'gpt-5', {})).toBe(0.03375);
});

test('a configured price beats the published one, and covers dated snapshots', () => {
  const prices = { 'gpt-5': { input: 2, cached_input: 1, cache_write: 3, output: 10 } };

  expect(costOf(usage, 'gpt-5-2025-08-07', prices)).toBe(0.12);
  expect(costOf({ ...usage, cache_write_tokens: 10_000 }, 'gpt-5', prices)).toBe(0.13);
});

test.each(['gpt-5-mine', 'constructor', null])('the model %s has no price, and borrows none', (model) => {
  expect(costOf(usage, model, {})).toBeNull();
});

test('a sum says when it leaves unpriced turns out', () => {
  const unpriced = totalsOfTurn(usage, null);

  expect(formatCost(unpriced)).toBe('unpriced');
  expect(formatCost(addTotals(unpriced, totalsOfTurn(usage, 1.5)))).toBe('$1.50+');
});
