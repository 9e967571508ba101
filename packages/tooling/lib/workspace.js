import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

export const ROOT = resolve(import.meta.dirname, '../../..');
export const DIST = join(ROOT, 'dist');

/** The version of the build in `dist/`, written after the rest of it. */
export const BUILD_STAMP = join(DIST, '.version');

const BUILD_INPUTS = ['package-lock.json', 'packages/tooling/build.js', 'packages/tooling/lib/bundles.js'];

/**
 * Every package's source files without their tests, relative to the root and sorted.
 * @returns {string[]}
 */
export function sourceFiles() {
  return readdirSync(join(ROOT, 'packages'))
    .flatMap((name) => filesUnder(`packages/${name}/src`))
    .filter((path) => !path.endsWith('.test.ts'))
    .sort();
}

/**
 * The package's version and a hash of what a build is made from, such as `0.1.0+3fa9c1`.
 * @returns {string}
 */
export function sourceVersion() {
  const hash = createHash('sha256');
  for (const path of [...BUILD_INPUTS, ...sourceFiles()]) {
    hash.update(`${path}\0`).update(readFileSync(join(ROOT, path)));
  }
  const { version } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  return `${version}+${hash.digest('hex').slice(0, 6)}`;
}

/**
 * @param {string} folder relative to the root
 * @returns {string[]}
 */
function filesUnder(folder) {
  if (!existsSync(join(ROOT, folder))) return [];
  return readdirSync(join(ROOT, folder), { withFileTypes: true })
    .filter((entry) => !entry.name.startsWith('.'))
    .flatMap((entry) => {
      const path = `${folder}/${entry.name}`;
      return entry.isDirectory() ? filesUnder(path) : [path];
    });
}
