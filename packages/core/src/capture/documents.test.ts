import fc from 'fast-check';
import { expect, test } from 'vitest';
import { newTurn } from '../model/turn.ts';
import { documentOf } from './documents.ts';

const turn = newTurn({ id: 1, session_id: 's', thread_id: 't', started_at: 0 });

async function responseOf(events: object[], requestHeaders = {}, url = 'http://127.0.0.1/v1/responses') {
  const texts = events.map((event) => JSON.stringify(event));
  const part = {
    side: 'response',
    status: 200,
    headers: {},
    events: texts,
    body: undefined,
    hasGaps: false,
  } as const;
  return (await documentOf({ turn, url, requestHeaders, part })).events;
}

test('a secret is masked wherever deltas split it, though two streams take turns', async () => {
  const argumentsWith = (key: string, login: string) => JSON.stringify({ cmd: `echo "a\n${key}" ${login}` });
  const text = argumentsWith(`sk-${'a1'.repeat(12)}`, 'house"key');
  const type = 'response.function_call_arguments.delta';

  await fc.assert(
    fc.asyncProperty(fc.array(fc.nat(text.length), { minLength: 1, maxLength: 30 }), async (places) => {
      const cuts = [0, ...places.toSorted((left, right) => left - right)];
      const pieces = cuts.map((start, index) => text.slice(start, cuts[index + 1]));
      const events = pieces.flatMap((delta) =>
        ['one', 'two'].map((item_id) => ({ type, item_id, delta, logprobs: [{ bytes: delta }] })),
      );
      const joined = { type, deltas: pieces.length, delta: argumentsWith('[redacted]', '[redacted]') };

      expect(await responseOf(events, { 'x-house': 'house"key' })).toEqual([
        { ...joined, item_id: 'one' },
        { ...joined, item_id: 'two' },
      ]);
    }),
    { seed: 1 },
  );
});

test('headers inside events are masked, and so are the secrets of a URL that an event repeats', async () => {
  const event = {
    headers: { 'x-own': 'a', 'openai-model': 'b' },
    message: 'No plainword or otherword for review',
  };
  const url = 'http://me:plainword@127.0.0.1/v1/responses?code=otherword';

  expect(await responseOf([event], { 'x-openai-subagent': 'review' }, url)).toEqual([
    {
      headers: { 'x-own': '[redacted]', 'openai-model': 'b' },
      message: 'No [redacted] or [redacted] for review',
    },
  ]);
});
