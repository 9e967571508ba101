// Start-up is most of what a command costs. Node loads one CommonJS file in half the time that it takes for the
// same code in ES modules, so each entry point is one such file, and so is each module of ours that is loaded by
// `import()`. Each holds its own copy of what it imports: modules must share no state across an `import()`.
import { relative } from 'node:path';
import { build } from 'esbuild';
import { ROOT } from './workspace.js';

/** The exception: every bundle must know a `UserError` by its class. */
const SHARED = 'packages/core/src/model/errors.ts';

const BANNER = `'use strict';
var __moduleUrl = require('node:url').pathToFileURL(__filename).href;`;

/**
 * @param {Record<string, string>} entryPoints source files, by their name in `dist/`
 * @param {string} version
 * @returns {Promise<{ files: import('esbuild').OutputFile[], inputs: string[] }>} each before those that load it
 */
export async function bundleForNode(entryPoints, version) {
  const known = new Set(Object.values(entryPoints));
  /** @type {import('esbuild').OutputFile[]} */
  const files = [];
  /** @type {string[]} */
  const inputs = [];

  for (let pending = entryPoints; Object.keys(pending).length > 0; ) {
    const found = new Set();
    const { outputFiles, metafile } = await bundle(pending, version, found);
    files.unshift(...outputFiles.reverse());
    inputs.push(...Object.keys(metafile.inputs));
    pending = Object.fromEntries(
      [...found].filter((path) => !known.has(path)).map((path) => [nameOf(path), path]),
    );
    for (const path of found) known.add(path);
  }
  return { files, inputs };
}

/**
 * Names are not minified, so stacks keep them. `keepNames` stays off: it would add a `defineProperty` call to
 * every closure made on the request path.
 * @param {Record<string, string>} entryPoints
 * @param {string} version
 * @param {Set<string>} found gains the modules that need a bundle of their own
 */
function bundle(entryPoints, version, found) {
  return build({
    absWorkingDir: ROOT,
    entryPoints,
    outdir: 'dist',
    bundle: true,
    format: 'cjs',
    platform: 'node',
    target: 'node20.19',
    supported: { 'dynamic-import': false },
    minifyWhitespace: true,
    lineLimit: 200,
    external: ['bufferutil', '*.node'],
    alias: { bindings: './packages/tooling/lib/sqlite-binding.cjs' },
    banner: { js: BANNER },
    define: { BLACKBOX_VERSION: JSON.stringify(version), 'import.meta.url': '__moduleUrl' },
    plugins: [ownBundles(found)],
    metafile: true,
    write: false,
  });
}

/**
 * @param {Set<string>} found
 * @returns {import('esbuild').Plugin}
 */
function ownBundles(found) {
  return {
    name: 'own-bundles',
    setup(builder) {
      // A callback is a round trip to esbuild's process, so the filter lets through only what is ours.
      builder.onResolve({ filter: /^@blackbox\/|\.ts$/ }, async ({ path, kind, resolveDir, pluginData }) => {
        const mayStandApart =
          kind === 'dynamic-import' || (kind === 'import-statement' && /\berrors(\.ts)?$/.test(path));
        if (pluginData || !mayStandApart) return undefined;

        const source = relative(
          ROOT,
          (await builder.resolve(path, { kind, resolveDir, pluginData: true })).path,
        );
        if (!source.startsWith('packages/') || (kind !== 'dynamic-import' && source !== SHARED))
          return undefined;
        found.add(source);
        return { path: `./${nameOf(source)}.js`, external: true };
      });
    },
  };
}

/** @param {string} source such as `packages/cli/src/commands/run.ts`, which gives `cli.commands.run` */
function nameOf(source) {
  return source.replace(/^packages\/|\bsrc\/|\.ts$/g, '').replaceAll('/', '.');
}
