import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { ROOT } from './workspace.js';

// What npm exports to every script. Left in, it would steer any npm that Codex runs in the user's project.
const SET_BY_NPM = [
  /^(INIT_CWD|npm_command|npm_execpath|npm_node_execpath)$/,
  /^npm_(package|lifecycle)_/,
  /^npm_config_(prefix|local_prefix|global_prefix|user_agent|loglevel|omit_lockfile_registry_resolved)$/,
];

/** Puts back the folder and the environment that `npm start` was typed in. */
export function returnToCaller() {
  const { env } = process;
  if (env.INIT_CWD) {
    process.chdir(env.INIT_CWD);
    env.PWD = env.INIT_CWD;
  }
  env.PATH = callersPath(env.PATH ?? '');
  for (const name of Object.keys(env)) {
    if (SET_BY_NPM.some((pattern) => pattern.test(name))) delete env[name];
  }
}

/**
 * The caller's own `PATH`, followed by the workspace's commands only when it has no `codex`.
 * @param {string} path
 * @returns {string}
 */
function callersPath(path) {
  const folders = path.split(delimiter);
  // npm puts every `node_modules/.bin` up the tree first, and its node-gyp shim after them.
  const own = folders.slice(folders.findIndex((folder) => folder.endsWith('node-gyp-bin')) + 1);
  const hasCodex = own.some((folder) => existsSync(join(folder, 'codex')));
  return (hasCodex ? own : [...own, join(ROOT, 'node_modules/.bin')]).join(delimiter);
}
