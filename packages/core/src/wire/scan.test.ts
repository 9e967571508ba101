import fc from 'fast-check';
import { expect, test } from 'vitest';
import { outline, type Span } from './scan.ts';

// Long enough to leave the stepping window, and thick with what could end a string early.
const trickyText = fc.string({
  unit: fc.constantFrom('"', '\\', '}', ']', ',', 'é', '😀', 'x'.repeat(23)),
  maxLength: 40,
  size: 'max',
});
const value = fc.oneof(
  fc.jsonValue(),
  trickyText,
  fc.dictionary(trickyText, fc.array(trickyText, { maxLength: 2 }), { maxKeys: 2 }),
);
const request = fc
  .tuple(fc.dictionary(fc.string(), value, { maxKeys: 4 }), fc.oneof(fc.array(value), value), value)
  .map(([members, input, last]) => ({ ...members, input, client_metadata: last }));

test('the scan finds the same members and input items as JSON.parse', () => {
  fc.assert(
    fc.property(request, fc.constantFrom('', ' ', '\t', '\r\n'), (given, indent) => {
      const bytes = Buffer.from(JSON.stringify(given, null, indent));
      const parse = ({ start, end }: Span) => JSON.parse(bytes.toString('utf8', start, end));
      const expected = JSON.parse(bytes.toString());

      const { members, items } = outline(bytes);

      expect([...members].map(([key, span]) => [key, parse(span)])).toEqual(Object.entries(expected));
      expect(items.map(parse)).toEqual(Array.isArray(expected.input) ? expected.input : []);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a request that is cut short anywhere is refused', () => {
  fc.assert(
    fc.property(request, fc.nat(), (given, cut) => {
      const bytes = Buffer.from(JSON.stringify(given));
      expect(() => outline(bytes.subarray(0, cut % bytes.length))).toThrow(SyntaxError);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('nesting has no limit', () => {
  const deep = `${'['.repeat(200_000)}${']'.repeat(200_000)}`;
  expect(outline(Buffer.from(`{"input":[${deep},1]}`)).items).toHaveLength(2);
});

test('images are measured, and other long texts are not', () => {
  const image = `data:image/png;base64,${'A'.repeat(1000)}`;
  const bytes = Buffer.from(JSON.stringify({ input: [{ image_url: image }, { text: 'A'.repeat(5000) }] }));
  expect(outline(bytes).imageBytes).toBe(image.length + 2);
});
