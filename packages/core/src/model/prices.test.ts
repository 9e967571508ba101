import { calcPrice, findProvider } from '@pydantic/genai-prices';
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

test.each([100_000, 272_000, 272_001, 900_000])(
  'a prompt of %d tokens costs what the library says',
  (input) => {
    const tokens = {
      input_tokens: input,
      cache_read_tokens: 50_000,
      cache_write_tokens: 700,
      output_tokens: 900,
    };
    const turn = usageOf({ input, cached: 50_000, cacheWrite: 700, output: 900 });
    const models = findProvider({ providerId: 'openai' }).models.filter(({ id }) =>
      /^(gpt|o\d|codex)/.test(id),
    );

    expect(models.length).toBeGreaterThan(20);
    for (const { id } of models)
      expect(costOf(turn, id, {}), id).toBeCloseTo(
        calcPrice(tokens, id, { providerId: 'openai' })?.total_price,
        8,
      );
  },
);
