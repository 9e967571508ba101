import { expect, test } from 'vitest';
import { usageOf } from '../../model/usage.ts';
import { completed, findingsAt } from '../wire-facts.fixture.ts';

test('it lasts until a turn reports usage that adds up', () => {
  const usage = usageOf({ input: 10, output: 5 });
  const flawed = completed(0, {
    usage,
    usage_flaw: { kind: 'inconsistent', detail: 'a total of 9 for 10 + 5' },
  });

  expect(findingsAt(900, [flawed, completed(200)])).toMatchObject([
    {
      cause: 'accounting_anomaly',
      active: true,
      summary: expect.stringContaining('a total of 9 for 10 + 5'),
    },
  ]);
  expect(findingsAt(900, [flawed, completed(200, { usage })])).toMatchObject([{ active: false }]);
});
