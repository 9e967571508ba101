import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cases, chunked } from '../model/properties.fixture.ts';
import { keyedHash } from '../privacy/keyed-hash.ts';
import { type Bookmark, NO_BOOKMARK, sizeOf, unreadPart } from './bookmark.ts';
import { type RequestFacts, readRequest } from './request.ts';

const hash = keyedHash('token');

const text = fc.string({ unit: fc.constantFrom('"', '\\', ']', ',', 'é', 'word ') });
const item = fc.oneof(
  fc.record({ role: fc.constantFrom('user', 'assistant'), content: text }),
  fc.record({ type: fc.constantFrom('function_call', 'function_call_output'), call_id: text, output: text }),
  fc.record({ type: fc.constant('function_call_output'), call_id: text, output: text }),
  fc.nat(99).map((size) => ({ role: 'user', image_url: `data:image/png;base64,${'A'.repeat(300 + size)}` })),
);
const step = fc.record({
  added: fc.array(item, { maxLength: 12 }),
  change: fc.constantFrom('none', 'none', 'none', 'none', 'edit', 'shorten', 'model'),
  where: fc.nat(),
  chunkSize: fc.integer({ min: 1, max: 2000 }),
});

function read(chunks: Buffer[], from: Bookmark): RequestFacts {
  return readRequest(unreadPart(chunks, from), hash) as RequestFacts;
}

test('a request read from a bookmark has the facts of one read whole, however its thread has changed', () => {
  fc.assert(
    fc.property(fc.array(step, { maxLength: 8 }), fc.constantFrom('', ' '), (steps, indent) => {
      const request = { model: 'gpt-a', input: [] as unknown[], reasoning: { effort: 'low' } };
      let bookmark = NO_BOOKMARK;

      for (const { added, change, where, chunkSize } of steps) {
        const index = where % (request.input.length || 1);
        if (change === 'edit') request.input[index] = { role: 'user', content: 'edited' };
        if (change === 'shorten') request.input.length = index;
        if (change === 'model') request.model = `gpt-${where % 20}`;
        request.input.push(...added);
        const bytes = Buffer.from(JSON.stringify(request, null, indent));

        const facts = read(chunked(bytes, [chunkSize]), bookmark);

        expect(facts).toEqual(read([bytes], NO_BOOKMARK));
        expect(facts.bytes).toBe(bytes.length);
        expect(facts.model).toBe(request.model);
        expect(facts.prefix.items).toHaveLength(request.input.length);
        bookmark = facts.bookmark;
      }
    }),
    cases(500),
  );
});

test('only the end of a repeated history is read again, unless one byte of it differs', () => {
  const input = Array.from({ length: 500 }, (_, index) => ({ role: 'assistant', content: `Step ${index}.` }));
  const { bookmark } = read([Buffer.from(JSON.stringify({ input }))], NO_BOOKMARK);
  const next = JSON.stringify({ input: [...input, { role: 'user', content: 'Go on.' }] });

  expect(sizeOf(unreadPart([Buffer.from(next)], bookmark).chunks)).toBeLessThan(400);
  expect(sizeOf(unreadPart([Buffer.from(next.replace('Step 7.', 'Step 8.'))], bookmark).chunks)).toBe(
    next.length,
  );
});
