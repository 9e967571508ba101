import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './workspace.js';

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const NOTICE_FILE = /^(licen[cs]e|copying|notice)\b/i;
const DIVIDER = `\n\n${'-'.repeat(80)}\n\n`;

/**
 * The licence texts of the packages that the given files belong to.
 * @param {string[]} bundledFiles relative to the root
 * @returns {string}
 */
export function licenceNotices(bundledFiles) {
  const folders = new Set(bundledFiles.flatMap((path) => path.match(PACKAGE_FOLDER)?.[0] ?? []));
  const notices = new Set([...folders].map((folder) => notice(join(ROOT, folder))));
  return `${['The files in this folder include these packages.', ...[...notices].sort()].join(DIVIDER)}\n`;
}

/**
 * @param {string} folder
 * @returns {string}
 */
function notice(folder) {
  const { name, version, license } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && NOTICE_FILE.test(entry.name))
    .map((entry) => readFileSync(join(folder, entry.name), 'utf8').trim());
  const heading = license ? `${name} ${version} (${license})` : `${name} ${version}`;
  return [heading, ...texts].join('\n\n');
}
