import { expect, test } from 'vitest';
import { EDIT, MINUTE, result, rounds, working } from '../session-facts.fixture.ts';
import { findingsAt } from '../wire-facts.fixture.ts';

const failures = (count, between = (_at, _index) => []) =>
  rounds(count, (at, index) => [working(at), result(at + 200), ...between(at + 400, index)]);

test.each([
  [2, []],
  [3, ['careful']],
  [4, ['careful']],
  [5, ['stop']],
])('%i equal failures give %j', (count, severities) => {
  expect(findingsAt(MINUTE, failures(count)).map(({ severity }) => severity)).toEqual(severities);
});

test('every repeat is charged, and the first attempt is not', () => {
  expect(findingsAt(MINUTE, failures(5))).toMatchObject([
    { evidence: { turn_id: 5000, extra_tokens: 4000, extra_cost_usd: null, lost_ms: 400 } },
  ]);
});

const LOST_OUTPUT = { output_bytes: 0, output_hash: 'empty' };

test.each([0, 2])('output that Codex lost in round %i does not break the loop', (lost) => {
  const facts = rounds(5, (at, index) => [working(at), result(at + 200, index === lost ? LOST_OUTPUT : {})]);

  expect(findingsAt(MINUTE, facts)).toMatchObject([{ severity: 'stop', active: true }]);
});

test('lost output does not join two different failures', () => {
  const outputs = [{}, LOST_OUTPUT, { output_hash: 'other' }];
  const facts = rounds(3, (at, index) => [working(at), result(at + 200, outputs[index])]);

  expect(findingsAt(MINUTE, facts)).toEqual([]);
});

test('the time that the repeated command ran is lost too', () => {
  const slowFailures = rounds(5, (at) => [working(at), result(at + 800, { duration_ms: 700 })]);

  expect(findingsAt(MINUTE, slowFailures)).toMatchObject([{ evidence: { lost_ms: 4 * (100 + 700) } }]);
});

test.each([
  ['an edit by another thread', (at) => [result(at, { ...EDIT, thread_id: 'child' })]],
  [
    'a new command that may edit and then fails',
    (at) => [result(at, { may_edit: true, call_hash: `${at}` })],
  ],
  ['a new prompt', (at) => [working(at, { prompt_id: `${at}` })]],
  ['a different failure', (at) => [result(at, { output_hash: 'other' })]],
  ['a pass', (at) => [result(at, { failed: false, exit_code: 0 })]],
  ['much other work', (at) => Array(13).fill(result(at, { call_hash: 'read', failed: false }))],
])('%s between failures means that there is no loop', (_name, between) => {
  expect(findingsAt(MINUTE, failures(6, between))).toEqual([]);
});

test.each([
  ['a patch that fails', (at) => [result(at, { ...EDIT, kind: 'edit', failed: true, call_hash: `${at}` })]],
  ['another command that keeps failing', (at) => [result(at, { may_edit: true, call_hash: 'build' })]],
])('%s between failures does not hide the loop', (_name, between) => {
  expect(findingsAt(MINUTE, failures(6, between))).toMatchObject([{ severity: 'stop', active: true }]);
});

test('a script that retries within one turn is no loop', () => {
  expect(findingsAt(MINUTE, [working(0), rounds(5, (at) => [result(at)])])).toEqual([]);
});

test('a refused prompt does not clear a loop', () => {
  const refused = working(9000, { prompt_id: 'next', status: 'blocked', tool_calls: [] });

  expect(findingsAt(MINUTE, [failures(5), refused])).toMatchObject([{ active: true }]);
});
