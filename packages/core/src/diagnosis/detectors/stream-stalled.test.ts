import { expect, test } from 'vitest';
import { findingsAt, turnAt } from '../wire-facts.fixture.ts';

const LOCAL = 'http://127.0.0.1:8080/v1/responses';

test('silence is Careful from 60 s on, with its phase', () => {
  const silent = [turnAt(0, { stage: 'before_first_event' })];
  expect(findingsAt(59_999, [], silent)).toEqual([]);
  expect(findingsAt(60_000, [], silent)).toMatchObject([
    { severity: 'careful', summary: expect.stringContaining('before the first event') },
  ]);
});

test.each([
  ['a local server reading the prompt', { url: LOCAL }, ['info']],
  ['a local server that had begun', { url: LOCAL, deltas: 3 }, ['careful']],
  ['a compaction', { purpose: 'compaction' }, ['info']],
  ['an unanswered prewarm', { purpose: 'prewarm' }, []],
  ['an unanswered title request', { purpose: 'background' }, []],
] as const)('the silence of %s gives %j', (_what, known, severities) => {
  expect(findingsAt(90_000, [], [turnAt(0, known)]).map(({ severity }) => severity)).toEqual(severities);
});
