import { expect, test } from 'vitest';
import { CALL, MINUTE, rounds, working } from '../session-facts.fixture.ts';
import { findingsAt } from '../wire-facts.fixture.ts';

const replies = (count, known = (_at) => ({})) =>
  rounds(count, (at) => [working(at, { tool_calls: [], message_hash: 'same', ...known(at) })]);
const loopsIn = (...facts) => findingsAt(MINUTE, facts).filter(({ cause }) => cause === 'reply_loop');

test('the fifth equal reply is a loop, until the user says something', () => {
  expect(loopsIn(replies(4))).toEqual([]);
  expect(loopsIn(replies(5))).toMatchObject([{ active: true, evidence: { extra_tokens: 4000 } }]);
  expect(loopsIn(replies(5), working(9000, { prompt_id: 'next' }))).toMatchObject([{ active: false }]);
});

test('the prompts that a goal gives itself are no new input', () => {
  expect(loopsIn(replies(5, (at) => ({ prompt_id: `${at}`, self_prompted: true })))).toHaveLength(1);
});

test.each([
  ['answer different prompts', (at) => ({ prompt_id: `${at}` })],
  ['answer unnamed prompts', () => ({ prompt_id: null })],
  ['come with tool calls', () => ({ tool_calls: [CALL] })],
  ['are retries', (at) => ({ retry_of: at - 1000 })],
  ['are reviews', () => ({ purpose: 'review' })],
])('equal replies that %s are no loop', (_name, known) => {
  expect(loopsIn(replies(6, known))).toEqual([]);
});
