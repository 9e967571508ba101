import { expect, test } from 'vitest';
import { onlyLooks } from './tool-effects.ts';

test.each([
  'cd src && rg -n "a > b" *.ts | head -20',
  "sed -n '1,80p' index.ts",
  'git diff\ngit status --short',
  'npm test 2>&1 | tail',
  'python -m pytest -x 2>/dev/null',
  '(cd src && ls)',
])('%j only looks', (line) => {
  expect(onlyLooks(line)).toBe(true);
});

test.each([
  'echo yes > fixed',
  "cat <<'END' >> notes\nhello\nEND",
  "sed -Ei 's/a/b/' index.ts",
  'ls # first\nrm index.ts',
  'ls && ./fix.sh',
  'cat patch | git apply',
  'find . -name "*.orig" -delete',
  'echo "$(rm index.ts)"',
  'npx vitest run -u',
  'npm install',
  'echo $(rm index.ts)',
  'echo `rm index.ts`',
  'cat <(rm index.ts)',
  'ls & rm index.ts',
  'cat note\\ #12.md && rm index.ts',
  'ls >/dev/null#; rm index.ts',
  '(rm index.ts)',
  'echo "unclosed; rm index.ts',
  'catalogue',
])('%j may edit', (line) => {
  expect(onlyLooks(line)).toBe(false);
});
