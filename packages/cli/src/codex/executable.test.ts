import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { findExecutable } from './executable.ts';

const root = mkdtempSync(join(tmpdir(), 'blackbox-'));
for (const folder of ['runnable', 'plain', 'folder/codex'])
  mkdirSync(join(root, folder), { recursive: true });
writeFileSync(join(root, 'runnable/codex'), '', { mode: 0o755 });
writeFileSync(join(root, 'plain/codex'), '', { mode: 0o644 });
afterAll(() => rmSync(root, { recursive: true }));

test('the search passes over folders and files that cannot be run', () => {
  expect(findExecutable('codex', { PATH: 'absent:folder:plain:runnable' }, root)).toBe(
    join(root, 'runnable/codex'),
  );
});

test('a command with a slash is a path from the working folder', () => {
  expect(findExecutable('./runnable/codex', { PATH: 'plain' }, root)).toBe(join(root, 'runnable/codex'));
});

test.each([
  ['codex', 'folder', 127],
  ['./codex', 'runnable', 127],
  ['codex', 'plain', 126],
  ['folder/codex', 'runnable', 126],
])('%s with PATH=%s exits %i', (command, PATH, exitCode) => {
  expect(() => findExecutable(command, { PATH }, root)).toThrow(expect.objectContaining({ exitCode }));
});
