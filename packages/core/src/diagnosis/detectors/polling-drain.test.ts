import { expect, test } from 'vitest';
import { MINUTE, rounds, tokens, working } from '../session-facts.fixture.ts';
import { findingsAt } from '../wire-facts.fixture.ts';

const polls = (count) => rounds(count, (at) => [working(at, { purpose: 'poll' })]);

test.each([
  [9, 1000, 0],
  [10, 30_000, 1],
  [10, 30_001, 0],
])('%i polls of 1,000 tokens beside %i of work give %i findings', (count, work, findings) => {
  expect(findingsAt(MINUTE, [working(0, tokens(work)), polls(count)])).toHaveLength(findings);
});

test('polling is never stop, and is past once work outweighs it', () => {
  expect(findingsAt(MINUTE, [polls(50)])).toMatchObject([{ severity: 'careful', active: true }]);
  expect(findingsAt(MINUTE, [polls(50), working(55_000, tokens(200_000))])).toMatchObject([
    { active: false, evidence: { extra_tokens: 50_000 } },
  ]);
});
