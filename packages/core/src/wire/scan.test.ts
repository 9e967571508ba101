import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isObject, parseJson } from '../model/json.ts';
import { cases, damaged, textOfPieces } from '../model/properties.fixture.ts';
import { lengthOf, outline, type Span } from './scan.ts';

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
    cases(500),
  );
});

test('a request that is cut short anywhere is refused', () => {
  fc.assert(
    fc.property(request, fc.nat(), (given, cut) => {
      const bytes = Buffer.from(JSON.stringify(given));
      expect(() => outline(bytes.subarray(0, cut % bytes.length))).toThrow(SyntaxError);
    }),
    cases(300),
  );
});

test('of any bytes, the scan refuses none that JSON.parse takes for an object, and finds the same members', () => {
  const whole = Buffer.from('{"a":"\\\\","input":[{"b":["]\\""]},1,"x"],"c":{"d":null}}');
  const pieces = textOfPieces([...'{}[]:,"\\ \n1', '"input"', '"a"', 'null'], 8).map((text) =>
    Buffer.from(`{"a":${text}}`),
  );
  fc.assert(
    fc.property(fc.oneof(damaged(whole), pieces), (bytes) => {
      const expected = parseJson(bytes.toString());
      let members: Map<string, Span>;
      try {
        members = outline(bytes).members;
      } catch (error) {
        return error instanceof SyntaxError && !isObject(expected);
      }
      const found = [...members].map(([key, { start, end }]) => [
        key,
        parseJson(bytes.toString('utf8', start, end)),
      ]);
      if (expected !== undefined) expect(Object.fromEntries(found)).toEqual(expected);
    }),
    cases(3000),
  );
});

test('images are measured, and other long texts are not', () => {
  const image = `data:image/png;base64,${'A'.repeat(1000)}`;
  const bytes = Buffer.from(JSON.stringify({ input: [{ image_url: image }, { text: 'A'.repeat(5000) }] }));
  expect(lengthOf(outline(bytes).images)).toBe(image.length + 2);
});
