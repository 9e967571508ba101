import { expect, test } from 'vitest';
import { MINUTE } from '../session-facts.fixture.ts';
import { completed, findingsAt } from '../wire-facts.fixture.ts';

const reading = (at, used_percent, minutesLeft) =>
  completed(at, {
    quota: [{ limit: 'codex', window_minutes: 300, used_percent, resets_at: minutesLeft * MINUTE }],
  });

test.each([
  [90, 10, ['careful']],
  [89, 10, []],
  [60, 200, ['info']],
  [30, 200, []],
  [5, 299, []],
])('%i percent of five hours, with %i minutes left, gives %j', (used, left, severities) => {
  expect(findingsAt(MINUTE, [reading(0, used, left)]).map(({ severity }) => severity)).toEqual(severities);
});

test('a window goes by its duration, and clears at its reset or on a lower reading', () => {
  const low = reading(0, 95, 10);

  expect(findingsAt(MINUTE, [low])[0].summary).toMatch(/^The 5h quota is 95% used/);
  expect(findingsAt(10 * MINUTE, [low])).toMatchObject([{ active: false }]);
  expect(findingsAt(MINUTE, [low, reading(1000, 1, 300)])).toMatchObject([{ active: false }]);
});
