// npm runs this after an install in the checkout, before packing, and in its own clone of a git URL.
import { lstatSync, mkdirSync, readFileSync, realpathSync, unlinkSync } from 'node:fs';
import { join } from 'node:path';
import { build, ensureDependencies } from './lib/steps.js';
import { ROOT } from './lib/workspace.js';

const NPM_CLONE = /\/_cacache\/tmp\/git-clone[^/]*$/;

ensureDependencies();
build();
if (isGlobalInstallFromGit()) unlinkGlobalSlot();

/** True for the npm that the user started, and false for the one that it starts inside its clone. */
function isGlobalInstallFromGit() {
  const { npm_config_global, npm_config_location, _PACOTE_NO_PREPARE_ } = process.env;
  const isGlobal = npm_config_global === 'true' || npm_config_location === 'global';
  return isGlobal && !_PACOTE_NO_PREPARE_ && NPM_CLONE.test(ROOT);
}

/**
 * The inner npm inherits global mode and links the global package to the temporary clone. The outer
 * one would unpack through that link, delete the clone and exit 0, leaving a command that points nowhere.
 */
function unlinkGlobalSlot() {
  const { name } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const slot = join(process.env.npm_config_global_prefix ?? '', 'lib/node_modules', name);
  const isLink = lstatSync(slot, { throwIfNoEntry: false })?.isSymbolicLink();
  if (!isLink || realpathSync(slot) !== ROOT) return;

  unlinkSync(slot);
  mkdirSync(slot);
}
