import type { IncomingMessage } from 'node:http';
import { setImmediate as nextTurnOfLoop } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Routes } from './routes.ts';

const ROUTE = { upstream: { baseUrl: 'http://127.0.0.1:1/v1' } };
const REQUEST = {
  url: '/r/one/openai/v1/responses',
  headers: {},
  socket: { localPort: 2 },
} as IncomingMessage;

test('a request for an unknown run is held until it registers, and one for an ended run is refused at once', async () => {
  const routes = new Routes();
  const soon = <Answer>(answer: Promise<Answer>) => Promise.race([answer, nextTurnOfLoop('held')]);

  const early = routes.resolve(REQUEST);
  expect(await soon(early)).toBe('held');
  routes.add('one', { openai: ROUTE });
  expect(await soon(early)).toMatchObject({ runId: 'one' });

  routes.remove('one');
  expect(await soon(routes.resolve(REQUEST))).toMatchObject({ status: 404 });
});
