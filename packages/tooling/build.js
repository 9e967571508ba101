// `npm run build`: bundles the command, the recorder and the workers into dist/, and the dashboard into dist/web/.
import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { bundleForNode } from './lib/bundles.js';
import { licenceNotices } from './lib/notices.js';
import { BUILD_STAMP, DIST, ROOT, sourceFiles, sourceVersion } from './lib/workspace.js';

/** @typedef {{ name: string, text: string | Uint8Array }} Output */

const COMMAND = 'blackbox.js';
const SHEBANG = '#!/usr/bin/env node\n';

const version = sourceVersion();
const program = await bundleForNode(entryPoints(), version).catch(failIfReported);
const page = await bundlePage().catch(failIfReported);
const bundledFiles = [...program.inputs, ...Object.keys(page.metafile.inputs)];

publish([
  ...page.outputFiles.map(({ path, contents }) => ({ name: `web/${basename(path)}`, text: contents })),
  { name: 'package.json', text: '{ "type": "commonjs" }\n' },
  ...program.files.map(({ path, text }) => withShebang({ name: basename(path), text })),
  ...copiedFiles().map((path) => ({ name: basename(path), text: readFileSync(path) })),
  { name: 'THIRD-PARTY-NOTICES.txt', text: licenceNotices(bundledFiles) },
]);
writeAtomically(BUILD_STAMP, version);
console.error(`Built ${version} into ${DIST}`);

/** @returns {Record<string, string>} source files, by their name in `dist/` */
function entryPoints() {
  /** @type {Record<string, string>} */
  const entries = {
    blackbox: 'packages/cli/src/main.ts',
    hook: 'packages/cli/src/rules/hook.ts',
    recorder: 'packages/core/src/recorder/main.ts',
  };

  for (const path of Object.values(entries)) {
    if (!existsSync(join(ROOT, path))) fail(`the entry point ${path} is missing.`);
  }
  for (const path of sourceFiles().filter((path) => path.endsWith('.worker.ts'))) {
    const name = basename(path, '.ts');
    if (name in entries) fail(`${entries[name]} and ${path} would both be dist/${name}.js. Rename one.`);
    entries[name] = path;
  }
  return entries;
}

/** @returns {string[]} what the bundles read from beside themselves: Cedar, the schema and the packs */
function copiedFiles() {
  const cedar = new URL('cedar_wasm_bg.wasm', import.meta.resolve('@cedar-policy/cedar-wasm/nodejs'));
  const rules = sourceFiles().filter((path) => /\.cedar(schema)?$/.test(path));
  return [fileURLToPath(cedar), ...rules.map((path) => join(ROOT, path))];
}

function bundlePage() {
  return build({
    absWorkingDir: ROOT,
    entryPoints: ['index.html', 'icon.svg', 'main.tsx'].map((name) => `packages/web/src/${name}`),
    outdir: join(DIST, 'web'),
    assetNames: '[name]',
    loader: { '.html': 'copy', '.svg': 'copy', '.woff2': 'file' },
    bundle: true,
    minify: true,
    format: 'esm',
    target: ['chrome123', 'firefox120', 'safari17.5'],
    metafile: true,
    write: false,
  });
}

/**
 * @param {unknown} error
 * @returns {never}
 */
function failIfReported(error) {
  if (error instanceof Error && 'errors' in error) fail('esbuild reported the errors above.');
  throw error;
}

/**
 * @param {{ name: string, text: string }} output
 * @returns {Output}
 */
function withShebang({ name, text }) {
  return { name, text: name === COMMAND && !text.startsWith('#!') ? SHEBANG + text : text };
}

/**
 * Files that only earlier builds made stay, since a running process may yet load them. The ignore file
 * keeps them out of the package.
 * @param {Output[]} outputs
 */
function publish(outputs) {
  mkdirSync(join(DIST, 'web'), { recursive: true });
  for (const { name, text } of outputs) {
    writeAtomically(join(DIST, name), text, name === COMMAND ? 0o755 : 0o644);
  }
  const exceptions = outputs.map(({ name }) => `!${name}\n`);
  writeAtomically(join(DIST, '.npmignore'), `*\n!web\n${exceptions.join('')}`);
}

/**
 * @param {string} path
 * @param {Output['text']} text
 * @param {number} [mode]
 */
function writeAtomically(path, text, mode) {
  const draft = `${path}.${crypto.randomUUID()}.tmp`;
  writeFileSync(draft, text, { mode });
  renameSync(draft, path);
}

/**
 * @param {string} reason
 * @returns {never}
 */
function fail(reason) {
  console.error(`Cannot build: ${reason}`);
  process.exit(1);
}
