import { cases, textOfPieces } from '@blackbox/core/model/properties.fixture';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseCommandLine } from './command-line.ts';
import { tokenize } from './tokens.ts';

test('any command line has a mode, and each of its options is found once, where it stands', () => {
  const word = fc.oneof(
    fc.constantFrom('exec', 'e', 'resume', 'app-server', 'help', '--', '-', '', 'constructor', '__proto__'),
    textOfPieces(['-', '--', '=', 'c', 'i', 'm', 'image', 'cd', 'last', 'json', 'toString'], 3),
  );
  fc.assert(
    fc.property(fc.array(word), (args) => {
      let end = 0;
      for (const { position, words } of tokenize(args).options) {
        expect(position).toBeGreaterThanOrEqual(end);
        end = position + words.length;
        expect(words).toEqual(args.slice(position, end));
      }
      expect(parseCommandLine(args).mode).toBeOneOf(['headless', 'tui', 'server', 'utility']);
    }),
    cases(2000),
  );
});
