import { expect, test } from 'vitest';
import { zoneNamed } from './calendar.ts';
import { readWhen } from './when.ts';

const NOW = Date.parse('2027-01-04T23:30Z');

test.each([
  ['2027-01-31', 'start', 'Europe/Paris', '2027-01-30T23:00Z'],
  [' 2027/1/31 ', 'end', 'Europe/Paris', '2027-01-31T23:00Z'],
  ['20270131', 'start', 'UTC', '2027-01-31T00:00Z'],
  ['2026-12', 'end', 'UTC', '2027-01-01T00:00Z'],
  ['Today', 'start', 'Europe/Paris', '2027-01-04T23:00Z'],
  ['yesterday', 'end', 'UTC', '2027-01-04T00:00Z'],
  ['2027-01-02 09:30', 'end', 'America/St_Johns', '2027-01-02T13:00Z'],
  ['2027-01-02T09:30:00+02:00', 'start', 'Asia/Tokyo', '2027-01-02T07:30Z'],
  ['2 days ago', 'start', 'UTC', '2027-01-02T23:30Z'],
  // A day whose midnight was skipped, and an hour that came twice.
  ['2025-09-07', 'start', 'America/Santiago', '2025-09-07T04:00Z'],
  ['2025-10-26T02:30', 'start', 'Europe/Paris', '2025-10-26T00:30Z'],
] as const)('"%s", as a range\'s %s in %s, is %s', (text, edge, zone, instant) => {
  expect(readWhen(text, edge, zoneNamed(zone), NOW)).toBe(Date.parse(instant));
});

test.each(['', '7', '2027-02-30', '2027-13', '2027-01-01T25:00', '01/02/2027', '7 dyas'])(
  '"%s" is no time',
  (text) => {
    expect(readWhen(text, 'start', zoneNamed('UTC'), NOW)).toBeNull();
  },
);
