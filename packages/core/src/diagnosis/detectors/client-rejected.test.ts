import { expect, test } from 'vitest';
import { usageOf } from '../../model/usage.ts';
import { completed, failed, findingsAt, runEnded } from '../wire-facts.fixture.ts';

const LATER = 60_000;
const FIELD = 'usage.input_tokens_details.cached_tokens';
const FLAWED = {
  usage: usageOf({ input: 900, output: 100 }),
  usage_flaw: { kind: 'malformed', detail: FIELD },
} as const;

test('a flawed reply that is repeated and then read is past, with its field and its tokens', () => {
  expect(findingsAt(LATER, [completed(0, FLAWED), completed(300, { retry_of: 0 })])).toMatchObject([
    { cause: 'client_rejected', active: false, evidence: { field: FIELD, turns: 1, extra_tokens: 1000 } },
  ]);
});

test('the same flaw again is Stop once no retry follows', () => {
  const facts = [completed(0, FLAWED), completed(300, { ...FLAWED, retry_of: 0 })];
  expect(findingsAt(500, facts)).toMatchObject([{ severity: 'careful', active: true }]);
  expect(findingsAt(LATER, facts)).toMatchObject([{ severity: 'stop', evidence: { extra_tokens: 2000 } }]);
});

test('one flawed reply is named only where the run then fails', () => {
  expect(findingsAt(LATER, [completed(0, FLAWED), runEnded(200, 'completed')])).toEqual([]);
  expect(findingsAt(LATER, [completed(0, FLAWED), runEnded(200, 'failed')])).toMatchObject([
    { severity: 'stop' },
  ]);
});

test('a repeat with no known flaw is called a heuristic, and is Stop only where the run fails', () => {
  const facts = [completed(0), completed(300, { retry_of: 0 })];
  expect(findingsAt(LATER, facts)).toMatchObject([
    { active: false, summary: expect.stringContaining('heuristic') },
  ]);
  expect(findingsAt(LATER, [...facts, runEnded(500, 'failed')])).toMatchObject([
    { severity: 'stop', active: true },
  ]);
});

test('the retry of a failed turn is no rejection', () => {
  expect(findingsAt(LATER, [completed(0), failed(200, null), completed(400, { retry_of: 200 })])).toEqual([]);
});
