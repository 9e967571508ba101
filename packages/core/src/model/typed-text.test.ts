import fc from 'fast-check';
import { expect, test } from 'vitest';
import { zoneNamed } from './calendar.ts';
import { cases, textOfPieces } from './properties.fixture.ts';
import { readAge, readCount, readDollars, readDuration, readRatio, readSize } from './quantities.ts';
import { readWhen } from './when.ts';

const NUMBERS = ['0', '1', '12', '000', '9'.repeat(40), '9'.repeat(400), '.', ',', '_', ' ', '-'];

test('any text is an amount that can be counted with, or none', () => {
  const text = textOfPieces([...NUMBERS, 's', 'm', 'M', 'h', 'mo', 'y', 'k', 'b', '$', 'usd', '%', 'e'], 6);
  fc.assert(
    fc.property(
      text,
      fc.constantFrom(readDuration, readAge, readCount, readDollars, readRatio, readSize),
      (typed, read) => {
        const amount = read(typed) ?? 0;
        expect(Number.isFinite(amount) && amount >= 0).toBe(true);
      },
    ),
    cases(3000),
  );
});

test('any text is a real time, or none', () => {
  const pieces = [
    ...NUMBERS,
    '2027',
    '2027-02-28',
    '0000-01-01',
    '9999-12-31',
    '/',
    't',
    ' 24:00',
    ' 10:30',
    ':60',
    'z',
    '+99:99',
    'd',
    'y',
    ' ago',
  ];
  const zones = fc.constantFrom(...['UTC', 'America/St_Johns'].map(zoneNamed));
  fc.assert(
    fc.property(textOfPieces(pieces, 4), fc.constantFrom('start', 'end'), zones, (typed, edge, zone) => {
      expect(new Date(readWhen(typed, edge, zone, 1.8e12) ?? 0).getTime()).not.toBeNaN();
    }),
    cases(3000),
  );
});

test('a list of durations with a mistake at its end is refused, without trying each way to read it', () => {
  expect(readDuration(`${'111111s'.repeat(14)}x`)).toBeNull();
});
