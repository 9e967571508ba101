import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cases } from '../model/properties.fixture.ts';
import { programOf } from './program.ts';

test.each([
  ['npm test -- --watch', 'npm test'],
  ['npm deploy-to-acme', 'npm'],
  ['/usr/bin/git commit -m "a secret"', 'git commit'],
  ['cd app && CI=1 cargo test', 'cargo test'],
  ['cd $(git rev-parse --show-toplevel) && make lint', 'make lint'],
  ['(cd app; ls)', 'ls'],
  ["# what's here\nrg secret", 'rg'],
  ['cd \\\n secret && ls', 'ls'],
  ["cd app # it's here\nls", 'ls'],
  ['cd a* secret && ls', 'ls'],
  ['cd note\\ #12 && make', 'make'],
  ['X=a\\ #b"\nsecret words" ls', 'ls'],
  ['sudo -u secret ls', 'sudo'],
  ['env TOKEN=secret python3 x.py', 'python3'],
  ["cat <<'EOF' > file\nsecret\nEOF", 'cat'],
  ['cd app <<EOF\nsecret\nEOF', 'cd'],
  ['LIST=(secret other); ls', null],
  ['SUM=$((secret + 1)) ls', null],
  ['TEXT="$(echo "a secret here")" ls', null],
  [`TEXT="a secret ${'and more '.repeat(200)}" ls`, null],
  ['$SECRET --now', null],
  ['', null],
])('the program of %j is %j', (command, program) => {
  expect(programOf(command)).toBe(program);
});

test('no argument or value is ever taken for the program', () => {
  const padding = fc
    .stringMatching(/^[a-c ;&|()<>#*=\n]{0,8}$/)
    .map((text) => text.replace(/[a-c]/g, 'secret'));
  const value = fc.oneof(
    fc.constantFrom('secret', 'secret*', '$(pwd)/secret', '`cat secret`', '$((secret))', 'a\\ secret'),
    padding.map((text) => `'secret${text}'`),
    padding.map((text) => `"${text} secret"`),
    fc.nat(300).map((count) => `"${'secret '.repeat(count)}"`),
  );
  const command = fc.oneof(
    value.map((text) => `NAME=${text} ls`),
    value.map((text) => `export NAME=${text}`),
    fc.array(value, { maxLength: 3 }).map((words) => `cd ${words.join(' ')}`),
    fc.array(value, { maxLength: 3 }).map((words) => `git ${words.join(' ')}`),
  );

  fc.assert(
    fc.property(fc.array(command, { maxLength: 4 }), fc.constantFrom(' && ', '; ', '\n'), (parts, joint) => {
      expect(programOf(parts.join(joint)) ?? '').not.toContain('secret');
    }),
    cases(3000),
  );
});
