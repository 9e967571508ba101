// Runs before the tests and the benchmarks, so that they work on a fresh clone.
import { ensureBuild, ensureCodex, ensureDependencies, ensureSqlite } from './lib/steps.js';

/** Tested beside the newest Codex, which is a dev dependency. */
const OLDER_CODEX_VERSIONS = ['0.135.0', '0.154.0'];

ensureDependencies();
ensureSqlite();
ensureBuild();
for (const version of OLDER_CODEX_VERSIONS) ensureCodex(version);
