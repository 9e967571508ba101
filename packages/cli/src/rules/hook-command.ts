import { execFile } from 'node:child_process';
import { PROBE } from '@blackbox/core/guard/actions/hook-protocol';
import { RUN_VARIABLE } from '@blackbox/core/model/run';
import { CannotEnforce } from '../codex/hooks.ts';

// Codex lets an action through when a hook crashes. Only exit code 2, with words on stderr, stops it.
const FAILING_CLOSED = '"$@" || { echo "Blackbox did not run this. Its hook failed" >&2; exit 2; }';

/** Codex hands this to the user's shell, which need not be a POSIX one: so it is a plain list of quoted words. */
export function hookCommand(dataFolder: string, script: string): string {
  const words = ['-c', FAILING_CLOSED, 'hook', process.execPath, script, dataFolder];
  return ['/bin/sh', ...words.map((word) => `'${word.replaceAll("'", "'\\''")}'`)].join(' ');
}

/** Runs the hook once, with the environment that Codex will give it. */
export function tryHook(command: string, env: NodeJS.ProcessEnv): Promise<void> {
  return new Promise((resolve, reject) => {
    const options = { env: { ...env, [RUN_VARIABLE]: PROBE.runId } };
    const child = execFile('/bin/sh', ['-c', command], options, (_error, stdout, stderr) => {
      // Anything else on stdout, as from a preloaded script, would have Codex ignore a denial.
      const isSound = /^\{.*\}$/.test(stdout) && stdout.includes(PROBE.reason.slice(0, -1));
      const said = (stderr || stdout).trim().split('\n')[0];
      if (isSound) resolve();
      else
        reject(
          new CannotEnforce(
            `a trial of the hook gave "${said}". Check NODE_OPTIONS, and run \`blackbox doctor\``,
          ),
        );
    });
    child.stdin?.on('error', () => {}).end('{}');
  });
}
