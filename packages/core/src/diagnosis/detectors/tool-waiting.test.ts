import { expect, test } from 'vitest';
import { CALL, MINUTE, working } from '../session-facts.fixture.ts';
import { findingsAt, runEnded } from '../wire-facts.fixture.ts';

const joined = (mode) => ({ type: 'run_joined', at: 0, run_id: 'run', mode });
const called = (known = {}) => working(0, { run_id: 'run', duration_ms: 0, ...known });

test('a tool is named after ten minutes, with no new fact', () => {
  const facts = [joined('headless'), called()];

  expect(findingsAt(10 * MINUTE - 1, facts)).toEqual([]);
  expect(findingsAt(10 * MINUTE, facts)).toMatchObject([
    { severity: 'careful', active: true, evidence: { tool: 'npm test' } },
  ]);
});

test.each([
  ['in the TUI', [joined('tui'), called()]],
  ['with no run', [called({ run_id: null })]],
  ['for a tool that only waits', [joined('headless'), called({ tool_calls: [{ ...CALL, kind: 'wait' }] })]],
])('it is info %s', (_name, facts) => {
  expect(findingsAt(11 * MINUTE, facts)).toMatchObject([{ severity: 'info', evidence: { lost_ms: 0 } }]);
});

test('the wait is over when the run is', () => {
  const facts = [joined('headless'), called(), runEnded(12 * MINUTE, 'timed_out')];

  expect(findingsAt(60 * MINUTE, facts)).toMatchObject([
    { active: false, evidence: { lost_ms: 12 * MINUTE } },
  ]);
});
