import { execFile } from 'node:child_process';
import { userInfo } from 'node:os';
import { PROBE } from '@blackbox/core/guard/actions/hook-protocol';
import { RUN_VARIABLE } from '@blackbox/core/model/run';
import { CannotEnforce } from '../codex/hooks.ts';

// Codex lets an action through when a hook crashes. Only exit code 2, with words on stderr, stops it.
const FAILING_CLOSED =
  '"$@" && exit; [ $? = 2 ] || echo "Blackbox did not run this. Its hook failed" >&2; exit 2';
// Through a real pipe, as Codex does it: on a socket, which Node would give it, Bash reads other start-up files.
const TRIAL = 'echo "{}" | "$0" -c "$1"';

/** Codex hands this to the user's shell, which need not be a POSIX one: so it is a plain list of quoted words. */
export function hookCommand(dataFolder: string, script: string): string {
  const words = ['-c', FAILING_CLOSED, 'hook', process.execPath, script, dataFolder];
  return ['/bin/sh', ...words.map((word) => `'${word.replaceAll("'", "'\\''")}'`)].join(' ');
}

/** Runs the hook once, with the shell and the environment that Codex will give it. */
export function tryHook(command: string, env: NodeJS.ProcessEnv): Promise<void> {
  return new Promise((resolve, reject) => {
    const options = { env: { ...env, [RUN_VARIABLE]: PROBE.runId } };
    execFile('/bin/sh', ['-c', TRIAL, hookShell(), command], options, (error, stdout, stderr) => {
      // With anything else on stdout, Codex would ignore a redaction and run the action as it was.
      if (error?.code === 2 && stdout === '' && stderr.includes(PROBE.reason)) return resolve();
      const said = (stdout || stderr).trim().split('\n')[0];
      const advice = "Check that NODE_OPTIONS and your shell's start-up files print nothing";
      reject(new CannotEnforce(`a trial of the hook gave "${said}". ${advice}`));
    });
  });
}

function hookShell(): string {
  try {
    return /^.*\/(ba|z)sh$/.exec(userInfo().shell ?? '')?.[0] ?? '/bin/sh';
  } catch {
    // A container's user may have no entry in the password file.
    return '/bin/sh';
  }
}
