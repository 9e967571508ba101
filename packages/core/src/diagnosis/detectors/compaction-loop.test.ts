import { expect, test } from 'vitest';
import { compaction, EDIT, MINUTE, result, rounds, tokens, working } from '../session-facts.fixture.ts';
import { findingsAt } from '../wire-facts.fixture.ts';

const compactions = (count) =>
  rounds(count, (at) => [compaction(at, tokens(9000)), working(at + 200, tokens(2000))]);

test('the third compaction is a loop, with its sizes, until an edit', () => {
  const evidence = {
    tokens_before: [9000, 9000, 9000],
    tokens_after: [2000, 2000, 2000],
    extra_tokens: 18_000,
  };

  expect(findingsAt(MINUTE, compactions(2))).toEqual([]);
  expect(findingsAt(MINUTE, compactions(3))).toMatchObject([{ active: true, evidence }]);
  expect(findingsAt(MINUTE, [compactions(3), result(9000, EDIT)])).toMatchObject([
    { active: false, evidence },
  ]);
});

test.each([
  ['have edits between them', (at) => [compaction(at), result(at + 200, EDIT)]],
  ['are in different threads', (at) => [compaction(at, { thread_id: `${at}` })]],
  ['fail', (at) => [compaction(at, { status: 'failed' })]],
])('compactions that %s are no loop', (_name, round) => {
  expect(findingsAt(MINUTE, rounds(4, round))).toEqual([]);
});
