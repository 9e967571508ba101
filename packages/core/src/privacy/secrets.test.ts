import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cases } from '../model/properties.fixture.ts';
import { maskSecrets, withoutSecrets } from './secrets.ts';

// Built from parts, so that no scanner takes this file for a leak.
const filler = (length: number) => 'aB3dE6gH9k'.repeat(20).slice(0, length);
const pem = (edge: string) => `-----${edge} RSA PRIVATE KEY-----`;

const SECRETS: [before: string, secret: string, after: string][] = [
  ['use ', `sk-proj-${filler(30)}`, ' now'],
  ['', `ghp_${filler(36)}`, ''],
  ['', `xoxb-1234-${filler(24)}`, ''],
  ['', `npm_${filler(36)}`, ''],
  ['', `shpat_${filler(32)}`, ''],
  ['id ', `AKIA${'Q7'.repeat(8)}`, ''],
  ['AWS_SECRET_ACCESS_KEY=', `${filler(20)}/${filler(19)}`, ' aws s3 ls'],
  ['', `eyJ${filler(20)}.eyJ${filler(30)}.${filler(20)}`, ''],
  [`${pem('BEGIN')}\n`, `${filler(64)}\n${filler(64)}\n`, pem('END')],
  [`${pem('BEGIN')}\n`, filler(30), '…cut'],
  ['curl -H "Authorization: Bearer ', 'plainwords', '" host'],
  ['Cookie: ', 'id=plain; other=words', '\nnext'],
  ['postgres://me:', 'p@ssword', '@db/app'],
  ['https://host.test/?key=', filler(12), '&page=2'],
  ['DB_PASSWORD=', 'swordfish', '\nDB_HOST=db'],
  ['{"refresh_token": "', 'two words', '"}'],
  ['login --api-key ', 'hunter22', ' --quiet'],
];

test.each(SECRETS)('%s%s is masked, however often it is escaped', (before, secret, after) => {
  let [text, kept] = [`line\n${before}${secret}${after}`, `line\n${before}[redacted]${after}`];
  for (let depth = 0; depth <= 3; depth += 1) {
    expect(withoutSecrets(text, [])).toBe(kept);
    [text, kept] = [JSON.stringify({ cmd: text }), JSON.stringify({ cmd: kept })];
  }
});

test.each([
  'const token = await readToken(path2);',
  'secret = sha256sum(text)',
  'interface Login { password: string }',
  'export GITHUB_TOKEN=$TOKEN API_KEY="$KEY"',
  '{"max_output_tokens": 100000, "input_tokens": "123456"}',
  'git checkout 3f786850e387550fdab836ed7e6dc881de23001b task-runner-for-the-2nd-time',
  'pip install sk-learn-extras-and-friends',
  'http://localhost:3000/users/@me',
])('ordinary text is left alone: %s', (text) => {
  expect(withoutSecrets(text, [])).toBe(text);
});

test('a known value is masked in any spelling that JSON has for it', () => {
  const spelled = (text: string) =>
    [...text].map((character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`).join('');

  fc.assert(
    fc.property(fc.string({ minLength: 6 }), fc.nat(6), (tail, split) => {
      const secret = `zq${tail}`;
      const json = `"a ${JSON.stringify(secret.slice(0, split)).slice(1, -1)}${spelled(secret.slice(split))} b"`;
      expect(JSON.parse(withoutSecrets(json, [secret]))).toBe('a [redacted] b');
    }),
    cases(500),
  );
});

test('a field is masked by its name, and a name by its shape', () => {
  const value = { list: [{ password: 'x', tokens: 3 }], [`ghp_${filler(36)}`]: null };

  expect(withoutSecrets(value, [])).toEqual({
    list: [{ password: '[redacted]', tokens: 3 }],
    '[redacted]': null,
  });
});

test('text that will run keeps its lines, and all that a shell acts on', () => {
  const command = (key: string, line: string) =>
    `PASSWORD="a; rm b" KEY=${key} tee <<END\n+${pem('BEGIN')}\n+${line}\n+${line}\nEND`;

  expect(maskSecrets(command(`sk-${filler(30)}`, filler(64)), 'X')).toBe(command('X', 'X'));
});

test('ten megabytes after the heading of a private key do not overflow the stack', () => {
  expect(withoutSecrets(`${pem('BEGIN')}\n${'A'.repeat(1e7)}`, [])).toContain('-----\n[redacted]');
});
