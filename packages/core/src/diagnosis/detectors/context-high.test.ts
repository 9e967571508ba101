import { expect, test } from 'vitest';
import { compaction, MINUTE, tokens, working } from '../session-facts.fixture.ts';
import { findingsAt, SUBAGENT } from '../wire-facts.fixture.ts';

const filled = (at, used, known = {}) => working(at, { ...tokens(used), context_window: 1000, ...known });

test.each([
  [699, []],
  [700, ['info']],
  [849, ['info']],
  [850, ['careful']],
])('%i of 1,000 tokens gives %j', (used, severities) => {
  expect(findingsAt(MINUTE, [filled(0, used)]).map(({ severity }) => severity)).toEqual(severities);
});

test('an unknown window is never full', () => {
  expect(findingsAt(MINUTE, [filled(0, 900_000, { context_window: null })])).toEqual([]);
});

test('a failed compaction is stop only once no retry has come, and one that works clears it', () => {
  const facts = [filled(0, 950), compaction(1000, { status: 'failed' })];

  expect(findingsAt(2000, facts)).toMatchObject([{ severity: 'careful' }]);
  expect(findingsAt(MINUTE, facts)).toMatchObject([{ severity: 'stop', active: true }]);
  expect(findingsAt(MINUTE, [...facts, compaction(2000)])).toMatchObject([
    { severity: 'info', active: false },
  ]);
});

test('filling up again after a compaction that helped is not stop', () => {
  const facts = [filled(0, 950), compaction(1000), filled(2000, 750), filled(3000, 900)];

  expect(findingsAt(MINUTE, facts)).toMatchObject([{ severity: 'careful' }]);
});

test("a subagent's full context is past once it has answered", () => {
  const facts = [filled(0, 900, SUBAGENT), filled(1000, 100)];

  expect(findingsAt(MINUTE, facts)).toMatchObject([{ severity: 'careful', active: true }]);
  expect(findingsAt(MINUTE, [...facts, filled(2000, 910, { ...SUBAGENT, tool_calls: [] })])).toMatchObject([
    { severity: 'info', active: false },
  ]);
});
