// Codex's PreToolUse hook: `node hook.js DATA_FOLDER`. It starts once for each action, so it loads little.
// It takes the token from the data folder: its arguments and environment, which the model can see, hold no secret.

import { readFileSync } from 'node:fs';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { type HookAnswer, WAIT_HEADER } from '@blackbox/core/guard/actions/hook-protocol';
import { homeAt } from '@blackbox/core/home/paths';
import { RUN_VARIABLE } from '@blackbox/core/model/run';
import { findRecorder } from '../stack/client.ts';

const PATIENCE_MS = 30_000;
const TIME_TO_RESTART_MS = 10_000;
const PAUSE_MS = 250;

const home = homeAt(process.argv[2] ?? '');
const action: unknown = JSON.parse(readFileSync(0, 'utf8'));
persist().then(tellCodex);

function tellCodex(answer: HookAnswer): void {
  if (answer.runs !== true) {
    // Not as JSON, which Codex ignores after other output. It adds a full stop of its own.
    process.stderr.write(`Blackbox did not run this. ${answer.reason}`.replace(/\.$/, ''));
    process.exitCode = 2;
  } else if (answer.input !== undefined) {
    const output = { hookEventName: 'PreToolUse', permissionDecision: 'allow', updatedInput: answer.input };
    process.stdout.write(JSON.stringify({ hookSpecificOutput: output }));
  }
}

/** A recorder that has died is started again by the run's supervisor. */
async function persist(): Promise<HookAnswer> {
  for (let spent = 0; spent < TIME_TO_RESTART_MS; ) {
    const startedAt = performance.now();
    const attempt = { hasWaited: false };
    const answer = await ask(attempt).catch(() => null);
    if (answer) return answer;
    await sleep(PAUSE_MS);
    spent += attempt.hasWaited ? PAUSE_MS : performance.now() - startedAt;
  }
  return { runs: false, reason: 'The recorder does not answer, so no rule could be checked. Try again.' };
}

async function ask(attempt: { hasWaited: boolean }): Promise<HookAnswer | null> {
  const recorder = await findRecorder(home);
  if (!recorder) return null;

  // Codex runs the action when a hook times out, so the hook must give up first.
  const stop = new AbortController();
  const allow = (milliseconds: number) => setTimeout(() => stop.abort(), milliseconds + PATIENCE_MS).unref();
  const timer = allow(0);
  const path = `/api/runs/${process.env[RUN_VARIABLE]}/actions`;
  const response = await recorder.open('POST', path, action, stop.signal);
  clearTimeout(timer);
  attempt.hasWaited = WAIT_HEADER in response.headers;
  allow(Number(response.headers[WAIT_HEADER] ?? 0));

  const body = JSON.parse(await text(response));
  if (response.statusCode === 503) return null;
  return response.statusCode === 200 ? body : { runs: false, reason: body.error };
}
