// The set-up steps. Each does nothing when its result is already there, and none needs a dependency.
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { BUILD_STAMP, ROOT, sourceVersion } from './workspace.js';

// npm hands its own settings down to scripts, so a global install would make these calls global too.
const NOT_GLOBAL = ['--global=false', '--location=project', '--dry-run=false', '--no-audit', '--no-fund'];
const OPEN_SQLITE = "new (require('better-sqlite3'))(':memory:')";

/** Runs no install scripts: ours would start this again, and SQLite's is a step of its own. */
export function ensureDependencies() {
  if (hasLockedPackages()) return;
  // `npm ci` starts from nothing, which would throw away a compiled SQLite.
  const command = existsSync(join(ROOT, 'node_modules')) ? ['install', '--no-save'] : ['ci'];
  console.error('Installing dependencies…');
  npm(ROOT, [...command, '--include=dev', '--ignore-scripts']);
}

/** A binding is made for one major version of Node, so this also repairs a change of Node. */
export function ensureSqlite() {
  if (sqliteOpens()) return;
  console.error('Setting up SQLite. With no prebuilt binary to download, it compiles for a minute or two…');
  // Not `npm rebuild`: npm's list of allowed install scripts cannot name a bundled dependency.
  npm(join(ROOT, 'node_modules/better-sqlite3'), ['run', 'install']);
  if (!sqliteOpens()) fail(`SQLite was built but does not load. Delete ${ROOT}/node_modules and try again.`);
}

export function ensureBuild() {
  if (existsSync(BUILD_STAMP) && readFileSync(BUILD_STAMP, 'utf8') === sourceVersion()) return;
  build();
}

export function build() {
  run(process.execPath, [join(ROOT, 'packages/tooling/build.js')]);
}

/**
 * Installs that Codex as `node_modules/.cache/codex-VERSION/node_modules/.bin/codex`.
 * @param {string} version
 */
export function ensureCodex(version) {
  const folder = join(ROOT, 'node_modules/.cache', `codex-${version}`);
  const isInstalled = () => existsSync(join(folder, 'node_modules/.bin/codex'));
  if (isInstalled()) return;

  // Moved into place when whole, so that an interrupted install is never taken for a finished one.
  mkdirSync(dirname(folder), { recursive: true });
  const draft = mkdtempSync(`${folder}.draft-`);
  console.error(`Installing Codex ${version} for the tests…`);
  npm(draft, ['install', '--ignore-scripts', `@openai/codex@${version}`]);

  const wasOvertaken = isInstalled();
  rmSync(wasOvertaken ? draft : folder, { recursive: true, force: true });
  if (!wasOvertaken) renameSync(draft, folder);
}

/** @returns {boolean} */
function hasLockedPackages() {
  /** @type {Record<string, { version?: string, optional?: boolean, link?: boolean }>} */
  const locked = JSON.parse(readFileSync(join(ROOT, 'package-lock.json'), 'utf8')).packages;

  return Object.entries(locked).every(([folder, { version, optional, link }]) => {
    if (optional || !folder.includes('node_modules/')) return true;
    const manifest = join(ROOT, folder, 'package.json');
    if (!existsSync(manifest)) return false;
    // npm tidies a version before it locks it: some packages call themselves `v1.2.3`.
    return link || JSON.parse(readFileSync(manifest, 'utf8')).version.replace(/^v/, '') === version;
  });
}

/** @returns {boolean} */
function sqliteOpens() {
  const args = ['--input-type=commonjs', '--eval', OPEN_SQLITE];
  return spawnSync(process.execPath, args, { cwd: ROOT, stdio: 'ignore' }).status === 0;
}

/**
 * @param {string} prefix
 * @param {string[]} args
 */
function npm(prefix, args) {
  run('npm', [...args, '--prefix', prefix, ...NOT_GLOBAL]);
}

/**
 * Stdin and stdout belong to the command that follows the set-up, so a step gets only stderr.
 * @param {string} command
 * @param {string[]} args
 */
function run(command, args) {
  const { status, error } = spawnSync(command, args, { cwd: ROOT, stdio: ['ignore', 2, 2] });
  if (status === 0) return;
  fail(`\`${[command, ...args].join(' ')}\` failed. ${error?.message ?? 'Its output is above.'}`);
}

/**
 * @param {string} reason
 * @returns {never}
 */
function fail(reason) {
  console.error(`Cannot set up Blackbox: ${reason}`);
  // The code for "Blackbox itself failed", so that it is not taken for one of Codex's.
  process.exit(125);
}
