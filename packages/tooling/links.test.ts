import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const DOCS = readdirSync(join(ROOT, 'docs'))
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);

test.each(['README.md', ...DOCS])('every link and anchor in %s resolves', (page) => {
  const broken = linksIn(page).filter((link) => {
    const [path, anchor] = link.split('#');
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(join(ROOT, target)) || (anchor !== undefined && !anchorsIn(target).includes(anchor));
  });

  expect(broken).toEqual([]);
});

test('the README links to every page', () => {
  expect(linksIn('README.md')).toEqual(expect.arrayContaining(DOCS));
});

test.each(['packages', 'packages/core/src', 'packages/cli/src'])(
  'docs/architecture.md names every folder in %s',
  (parent) => {
    const tables = proseOf('docs/architecture.md').split('\n\n');
    const title = parent === 'packages' ? 'Other packages' : `\`${parent}\``;
    const rows = tables.find((table) => table.startsWith(`| ${title}`))?.split('\n') ?? [];
    const named = rows.slice(2).flatMap((row) => row.split('|')[1]?.match(/\w+/g) ?? []);
    const folders = readdirSync(join(ROOT, parent), { withFileTypes: true })
      .filter((entry) => entry.isDirectory() && !['core', 'cli'].includes(entry.name))
      .map(({ name }) => name);

    expect(named.sort()).toEqual(folders.sort());
  },
);

function proseOf(page: string): string {
  return readFileSync(join(ROOT, page), 'utf8').replace(/^ *```[\s\S]*?^ *```/gm, '');
}

/** Those within the repository. */
function linksIn(page: string): string[] {
  return proseOf(page).match(/(?<=\]\()(?!https?:)[^)\s]+/g) ?? [];
}

/** As GitHub makes them from headings. */
function anchorsIn(page: string): string[] {
  const headings = proseOf(page).match(/(?<=^#+ ).+/gm) ?? [];
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}
