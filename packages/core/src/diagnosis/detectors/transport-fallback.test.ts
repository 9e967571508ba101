import { expect, test } from 'vitest';
import { completed, failed, findingsAt, refusedUpgrade, runEnded } from '../wire-facts.fixture.ts';

const LATER = 900_000;
const refused = (at: number) => refusedUpgrade(at, 'wrong_base_url', 404);

test('the time lost runs from the first attempt to the request over HTTP, and the 404 is no wrong URL', () => {
  expect(findingsAt(LATER, [refused(50), refused(3000), completed(7000)])).toMatchObject([
    { cause: 'transport_fallback', active: false, evidence: { attempts: 2, lost_ms: 7000, turn_id: 7000 } },
  ]);
});

test("the user's own pause is not lost time", () => {
  expect(findingsAt(LATER, [refused(50), completed(600_000)])).toMatchObject([{ evidence: { lost_ms: 50 } }]);
});

test('sockets that open and then break count too', () => {
  const cut = failed(0, 'stream_cut', {}, { transport: 'websocket' });
  const causes = findingsAt(LATER, [cut, completed(300)]).map(({ cause }) => cause);
  expect(causes).toEqual(['transport_fallback', 'stream_cut']);
});

test.each([
  ['a 426', [refusedUpgrade(50, null, 426)]],
  ["a prewarm's handshake", [refusedUpgrade(50, 'wrong_base_url', 404, 'prewarm')]],
  ['a socket that worked in the end', [refused(50), completed(100, { transport: 'websocket' })]],
  ["an earlier run's attempts", [refused(50), runEnded(100, 'failed')]],
])('HTTP after %s is no fallback', (_what, facts) => {
  expect(findingsAt(LATER, [...facts, completed(500)])).toEqual([]);
});
