import { SESSION_CAUSES } from '@blackbox/core/model/causes/session';
import { WIRE_CAUSES } from '@blackbox/core/model/causes/wire';
import { expect, test } from 'vitest';
import { GROUPS } from './catalogue.ts';
import { transportsOf } from './drill.ts';

const DRILLS = GROUPS.flatMap(({ drills }) => drills);

test('each drill has a name of its own, as it is typed', () => {
  const names = DRILLS.map(({ name }) => name);

  expect(names).toEqual([...new Set(names)]);
  expect(names.filter((name) => !/^[a-z]+(-[a-z]+)*$/.test(name))).toEqual([]);
});

test.each([
  // These need a certificate and a file of rules, and have tests of their own.
  ['websocket', ['tls_error', 'action_waiting', 'action_denied']],
  ['sse', ['transport_fallback', 'tls_error', 'action_waiting', 'action_denied']],
])('over %s, every cause of the wire and the session has a drill but %j', (transport, exempt) => {
  const drilled = DRILLS.filter((drill) => transportsOf(drill).includes(transport)).map(
    ({ expected }) => expected?.cause,
  );
  const causes = Object.keys({ ...WIRE_CAUSES, ...SESSION_CAUSES });

  expect(causes.filter((cause) => !drilled.includes(cause) && !exempt.includes(cause))).toEqual([]);
});
