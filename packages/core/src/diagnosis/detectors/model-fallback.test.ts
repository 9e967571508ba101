import { expect, test } from 'vitest';
import { completed, findingsAt, SUBAGENT } from '../wire-facts.fixture.ts';

const ASKED = { requested_model: 'gpt-5.5', known_model: true };
const DISPLACED = { ...ASKED, expected_model: 'gpt-5.5', served_model: 'gpt-5.5-mini' };

test('it lasts until the model asked for answers again, whatever a subagent is served', () => {
  const child = completed(200, { ...SUBAGENT, requested_model: 'small', served_model: 'small' });
  const facts = [completed(0, DISPLACED), child];
  expect(findingsAt(900, facts)).toMatchObject([
    { cause: 'model_fallback', active: true, summary: 'gpt-5.5-mini answered 1 turn in place of gpt-5.5.' },
  ]);
  expect(findingsAt(900, [...facts, completed(400, { ...ASKED, served_model: 'gpt-5.5' })])).toMatchObject([
    { active: false },
  ]);
});

test("a change in a local server's name is called a heuristic", () => {
  const [found] = findingsAt(900, [completed(0, { ...DISPLACED, known_model: false })]);
  expect(found?.summary).toContain('heuristic');
});

test("the title request's model is of no account", () => {
  expect(findingsAt(900, [completed(0, { ...DISPLACED, purpose: 'background' })])).toEqual([]);
});
