import { expect, test } from 'vitest';
import type { Turn } from '../../model/turn.ts';
import { usageOf } from '../../model/usage.ts';
import { completed, findingsAt, MODEL_URL, turnAt } from '../wire-facts.fixture.ts';

const LOCAL = 'http://127.0.0.1:8080/v1/responses';
const FAST = pace(500, 5);

function pace(tokens: number, seconds: number): Partial<Turn> {
  const usage = usageOf({ input: 900, output: tokens });
  return { url: LOCAL, deltas: tokens, generation_ms: seconds * 1000, usage };
}

function after(...turns: Partial<Turn>[]) {
  const facts = turns.map((known, index) => completed(index * 1000, known));
  return findingsAt(10_000, facts).filter(({ cause }) => cause === 'slow_generation');
}

test('a tenfold fall is Careful, with the time that it cost; a smaller one is nothing', () => {
  expect(after(FAST, pace(100, 10))).toMatchObject([
    {
      severity: 'careful',
      active: true,
      summary: expect.stringContaining('heuristic'),
      evidence: { lost_ms: 9000 },
    },
  ]);
  expect(after(FAST, pace(101, 10))).toEqual([]);
});

test('a gradual fall is measured from the best', () => {
  expect(after(FAST, pace(500, 10), pace(200, 10), pace(90, 10))).toMatchObject([{ severity: 'careful' }]);
});

test('under 3 tokens a second for 30 s is Careful, or info where it was never faster', () => {
  expect(after(pace(100, 10), pace(89, 30))).toMatchObject([{ severity: 'careful' }]);
  expect(after(pace(89, 30), pace(60, 30))).toMatchObject([{ severity: 'info' }]);
  expect(after(pace(90, 30))).toEqual([]);
  expect(after(pace(58, 29))).toEqual([]);
});

test('it is past once the speed returns', () => {
  expect(after(FAST, pace(50, 10), FAST)).toMatchObject([{ active: false }]);
});

test('a long wait for the prompt to be read does not hide it', () => {
  expect(after(FAST, { ...pace(50, 10), longest_silence_ms: 40_000 })).toHaveLength(1);
});

test.each([
  ['another model', { ...pace(50, 10), requested_model: 'larger' }],
  ['a short reply', pace(5, 2)],
  ['one long pause', { ...pace(100, 40), longest_silence_ms: 39_000 }],
  ['unseen reasoning between the deltas', { ...pace(4000, 40), deltas: 60 }],
])('%s is no slowdown', (_what, turn) => {
  expect(after(FAST, turn)).toEqual([]);
});

test('a burst from a buffer sets no mark', () => {
  expect(after(pace(500, 0.05), FAST)).toEqual([]);
});

test('a local turn is judged in flight, and a hosted one waits for its usage', () => {
  const crawling = turnAt(1000, { ...pace(40, 30), usage: null, progress_at: 31_000 });
  expect(findingsAt(31_000, [completed(0, FAST)], [crawling])).toMatchObject([
    { severity: 'careful', active: true },
  ]);
  expect(findingsAt(31_000, [completed(0, FAST)], [{ ...crawling, url: MODEL_URL }])).toEqual([]);
});
