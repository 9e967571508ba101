import { expect, test } from 'vitest';
import { MINUTE, rounds, working } from '../session-facts.fixture.ts';
import { findingsAt, SUBAGENT } from '../wire-facts.fixture.ts';

const agents = (count, known = {}) =>
  rounds(count, (at) => [working(at, { ...SUBAGENT, thread_id: `${at}`, ...known })]);

test('eight threads at once are fine and nine are not, the main one included', () => {
  expect(findingsAt(MINUTE, agents(7))).toEqual([]);
  expect(findingsAt(MINUTE, agents(8))).toMatchObject([{ active: true, evidence: { threads: 9 } }]);
});

test('subagents that work one after another, and reviews, are no crowd', () => {
  expect(findingsAt(MINUTE, agents(20, { tool_calls: [] }))).toEqual([]);
  expect(findingsAt(MINUTE, agents(20, { purpose: 'review' }))).toEqual([]);
});

test('subagents that are never heard of again stop counting', () => {
  expect(findingsAt(11 * MINUTE, agents(8))).toContainEqual(
    expect.objectContaining({ cause: 'subagent_fanout', active: false }),
  );
});

test('a third level is named, and its spend goes to the branch that it descends from', () => {
  const chain = (levels) =>
    rounds(levels, (at, index) => [
      working(at, {
        ...SUBAGENT,
        thread_id: `level-${index + 1}`,
        parent_thread_id: `level-${index}`,
        depth: index + 1,
      }),
    ]);

  expect(findingsAt(MINUTE, chain(2))).toEqual([]);
  expect(findingsAt(MINUTE, [working(0, SUBAGENT), chain(3)])).toMatchObject([
    { evidence: { depth: 3, branches: ['level-1', 'child'], branch_tokens: [3000, 1000] } },
  ]);
});
