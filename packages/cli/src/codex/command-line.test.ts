import { expect, test } from 'vitest';
import { parseCommandLine } from './command-line.ts';

const parse = (line: string) => parseCommandLine(line.split(' ').filter(Boolean));

test.each([
  ['', 'tui'],
  ['hello', 'tui'],
  ['resume --last', 'tui'],
  ['-m exec', 'tui'],
  ['-- exec', 'tui'],
  ['-i a.png exec', 'tui'],
  ['e hello', 'headless'],
  ['-c model=login --profile mcp exec login', 'headless'],
  ['exec resume ID hello', 'headless'],
  ['exec -- --help', 'headless'],
  ['review --uncommitted', 'headless'],
  ['app-server --listen proxy', 'server'],
  ['mcp-server', 'server'],
  ['app-server generate-ts', 'utility'],
  ['exec --help', 'utility'],
  ['exec help', 'utility'],
  ['-V', 'utility'],
  ['login status', 'utility'],
  ['mcp add name -- codex exec', 'utility'],
])('`codex %s` is a %s call', (line, mode) => {
  expect(parse(line).mode).toBe(mode);
});

test.each([
  ['exec', 'stdin'],
  ['exec -', 'stdin'],
  ['exec -- -', 'stdin'],
  ['exec -o answer.txt --color never', 'stdin'],
  ['exec -i a.png b.png', 'stdin'],
  ['exec resume ID', 'stdin'],
  ['exec resume --last', 'stdin'],
  ['review -', 'stdin'],
  ['exec hello', 'argument'],
  ['exec --image=a.png hello', 'argument'],
  ['exec resume ID -i a.png hello', 'argument'],
  ['exec resume --last hello', 'argument'],
  ['exec review --base main', 'argument'],
])('`codex %s` takes its prompt from: %s', (line, prompt) => {
  expect(parse(line).prompt).toBe(prompt);
});

test.each(['-C app', '-Capp', '-C=app', '--cd app', '--cd=app'])('%s names the working folder', (flag) => {
  expect(parse(`exec ${flag} hello`)).toMatchObject({ workingFolder: 'app', prompt: 'argument' });
});

test('switches count before `--` and not after it', () => {
  expect(parse('exec --json --ephemeral hello')).toMatchObject({ json: true, ephemeral: true });
  expect(parse('exec -- --json')).toMatchObject({ json: false, ephemeral: false, workingFolder: null });
});
