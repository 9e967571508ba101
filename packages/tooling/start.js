// `npm start -- ARGS`: sets the checkout up where needed, then is `blackbox ARGS`.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { returnToCaller } from './lib/caller.js';
import { ensureBuild, ensureDependencies, ensureSqlite } from './lib/steps.js';
import { DIST } from './lib/workspace.js';

ensureDependencies();
ensureSqlite();
ensureBuild();
returnToCaller();

// The command runs in this process, so stdio, signals and the exit code need no passing on.
const command = join(DIST, 'blackbox.js');
const args = process.argv.slice(2);
process.argv = [process.execPath, command, ...(args.length > 0 ? args : ['up'])];
await import(pathToFileURL(command).href);
