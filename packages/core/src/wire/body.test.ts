import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cases, chunked, chunkSizes } from '../model/properties.fixture.ts';
import { keyedHash } from '../privacy/keyed-hash.ts';
import { BodyReader } from './body.ts';
import { ReplyReader } from './reply.ts';

const hash = keyedHash('token');

function eventsWith(text: string) {
  const usage = { input_tokens: 10, output_tokens: 3, total_tokens: 13 };
  return [
    { type: 'response.created', response: { id: 'resp_1', model: 'modèle' } },
    { type: 'response.output_text.delta', delta: text },
    { item: { type: 'message', content: [{ text }] }, type: 'response.output_item.done' },
    { type: 'response.output_item.done', item: { type: 'function_call', name: 'écrire', arguments: text } },
    { type: 'response.completed', response: { id: 'resp_1', usage } },
  ];
}

function factsOf(reply: ReplyReader) {
  return { ...reply, servedModel: reply.servedModel };
}

test('any framing and any chunking of a stream give the facts that its messages give on a socket', () => {
  const framing = fc.record({
    newline: fc.constantFrom('\n', '\r\n', '\r'),
    start: fc.constantFrom('', '\uFEFF', ': hello\n\n', 'retry: 5\n\n', '\n\n'),
    field: fc.constantFrom('data: ', 'data:'),
    isNamed: fc.boolean(),
    end: fc.constantFrom('', 'data: [DONE]\n\n'),
  });

  fc.assert(
    fc.property(fc.string({ unit: 'grapheme' }), framing, chunkSizes, (text, style, sizes) => {
      const bySocket = new ReplyReader(hash);
      let stream = style.start;
      for (const event of eventsWith(text)) {
        bySocket.readEvent(Buffer.from(JSON.stringify(event)));
        stream += `${style.isNamed ? `event: ${event.type}\n` : ''}${style.field}${JSON.stringify(event)}\n\n`;
      }

      const byStream = new ReplyReader(hash);
      const body = new BodyReader(false, (data) => byStream.readEvent(data));
      const bytes = Buffer.from((stream + style.end).replaceAll('\n', style.newline));
      for (const chunk of chunked(bytes, sizes)) body.write(chunk);
      body.end();

      expect(bySocket.ending).toMatchObject({ type: 'completed', usage: { total_tokens: 13 } });
      expect(factsOf(byStream)).toEqual(factsOf(bySocket));
    }),
    cases(1000),
  );
});

test('no event of any shape makes the reader throw', () => {
  const types = fc.constantFrom(
    'response.completed',
    'response.failed',
    'response.output_item.done',
    'error',
    'codex.rate_limits',
  );
  const odd = fc.oneof(fc.jsonValue({ maxDepth: 2 }), fc.constant({ toString: 1 }));
  const item = fc.record({
    type: fc.constantFrom('message', 'function_call', 'custom_tool_call', 'local_shell_call'),
    name: fc.oneof(fc.constantFrom('exec', 'shell'), odd),
    content: odd,
    action: fc.record({ command: fc.oneof(odd, fc.array(odd)) }),
  });
  const response = fc.record({ id: odd, model: odd, usage: odd, headers: odd, error: odd });

  fc.assert(
    fc.property(fc.record({ type: types, item, response, rate_limits: odd, status: odd }), (event) => {
      const reply = new ReplyReader(hash);
      reply.readEvent(JSON.stringify(event));
      expect(reply.hasGaps).toBe(false);
    }),
    cases(1000),
  );
});
