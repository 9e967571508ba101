import { expect, test } from 'vitest';
import { resumeArguments } from './resume.ts';

const resume = (line: string): string => resumeArguments(line.split(' '), 'ID').join(' ');

test.each([
  ['exec hello', 'exec resume ID -'],
  ['e -s read-only hello -m small --json', 'exec -s read-only -m small --json resume ID -'],
  ['-c a=1 -p work exec -C app -- --prompt', '-c a=1 -p work exec -C app resume ID -'],
  ['exec hello -i a.png b.png -o out.txt', 'exec -o out.txt resume ID -'],
  ['exec -s read-only resume --last --all -m small again', 'exec -s read-only -m small resume ID -'],
  ['exec fork OLD hello', 'exec resume ID -'],
])('`codex %s` resumes as `codex %s`', (line, resumed) => {
  expect(resume(line)).toBe(resumed);
});

test.each(['exec --ephemeral hello', 'exec --worktree hello', 'exec review', 'review', 'hello'])(
  '`codex %s` cannot be resumed, which is a usage error',
  (line) => {
    expect(() => resume(line)).toThrow(expect.objectContaining({ exitCode: 2 }));
  },
);
