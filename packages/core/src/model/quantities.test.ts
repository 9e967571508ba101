import { expect, test } from 'vitest';
import { readCount, readDollars, readDuration, readRatio, readSize } from './quantities.ts';

test.each([
  [readDuration, 90_000, ['90s', '90', 90, ' 90 S ', '1.5m', '1m30s', '1 min 30 sec', '90000ms']],
  [readDuration, 7_200_000, ['2h', '2 hours', '120M']],
  [readDuration, null, ['', 'soon', '-5m', '5 minuets', '1h30', '1,5h', '1:30']],
  [readCount, 500_000, ['500k', '500 K', '0.5m', '500,000', '500_000', 500_000]],
  [readCount, null, ['', 'k', '-1', '1.5', '500.000', '1,5k', '0,500', '5e5', '9'.repeat(20)]],
  [readDollars, 2.5, ['2.5', '$2.50', '2.5 USD', 2.5]],
  [readDollars, null, ['', '$', '2,50', '0,125', '-1', '€2']],
  [readRatio, 0.85, ['85%', '85 %', '.85', 0.85]],
  [readRatio, null, ['85', '101%', '0,85']],
])('%o gives %s for %j', (read, expected, spellings) => {
  expect(spellings.map((spelling) => read(spelling))).toEqual(spellings.map(() => expected));
});

test('a size needs its unit', () => {
  expect(['500KB', '20 mb', '2g', '1.5GiB'].map(readSize)).toEqual([5e5, 2e7, 2e9, 1.5 * 2 ** 30]);
  expect([20, '20', '0MB', '-1GB', 'MB', '5 apples'].map(readSize)).toEqual(Array(6).fill(null));
});
