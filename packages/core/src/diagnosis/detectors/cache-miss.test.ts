import { expect, test } from 'vitest';
import { MINUTE, tokens, working } from '../session-facts.fixture.ts';
import { findingsAt, SUBAGENT } from '../wire-facts.fixture.ts';

const HIT = working(0, tokens(60_000, 50_000));

test.each([
  [61_000, 30_000, 0],
  [61_000, 29_999, 1],
  [20_000, 0, 0],
  [20_001, 0, 1],
  [25_000, 24_000, 0],
  [200_000, 60_000, 0],
])('after 60,000 tokens, %i with %i cached gives %i findings', (input, cached, count) => {
  expect(findingsAt(MINUTE, [HIT, working(1000, tokens(input, cached))])).toHaveLength(count);
});

test('a miss names what changed, costs only what could have been cached, and is past after a hit', () => {
  const miss = working(1000, { ...tokens(80_000), prefix: 'tools', cost_usd: 0.9, cached_cost_usd: 0.1 });
  const [found] = findingsAt(MINUTE, [HIT, miss, working(2000, tokens(81_000, 80_000))]);

  expect(found).toMatchObject({
    severity: 'careful',
    active: false,
    evidence: { turn_id: 1000, extra_tokens: 60_000, extra_cost_usd: 0.6 },
  });
  expect(found.summary).toContain('the list of tools changed');
});

test('one miss after a pause is info, a second is careful, and neither has an invented price', () => {
  const facts = [HIT, working(6 * MINUTE, tokens(60_000))];

  expect(findingsAt(7 * MINUTE, facts)).toMatchObject([{ severity: 'info' }]);
  expect(findingsAt(7 * MINUTE, [...facts, working(6.5 * MINUTE, tokens(60_000))])).toMatchObject([
    { severity: 'careful', evidence: { extra_tokens: 120_000, extra_cost_usd: null } },
  ]);
});

test("one thread's hits promise nothing for another", () => {
  const cold = { ...SUBAGENT, ...tokens(60_000) };

  expect(findingsAt(MINUTE, [HIT, working(1000, cold), working(2000, cold)])).toEqual([]);
});
