import { createInterface } from 'node:readline/promises';
import { findHome } from '@blackbox/core/home/paths';
import type { WaitingAction } from '@blackbox/core/model/action';
import { UserError } from '@blackbox/core/model/errors';
import { RUN_VARIABLE } from '@blackbox/core/model/run';
import type { JsonOption } from '../options.ts';
import { colorsFor, print, printJson, say } from '../output/terminal.ts';
import { describeWaiting, waitingActions } from '../rules/waiting.ts';
import { findRecorder } from '../stack/client.ts';

interface Options extends JsonOption {
  yes?: boolean;
}

/** `approve` and `reject`. With no id, both list what waits. */
export async function answer(
  verb: 'approve' | 'reject',
  id: string | undefined,
  options: Options,
): Promise<void> {
  const waiting = await waitingActions();
  if (id === undefined) return list(waiting, options);

  const action = waiting.find(({ action_id }) => action_id === id.toLowerCase());
  const recorder = await findRecorder(findHome());
  if (!action || !recorder) {
    throw new UserError(
      `No action "${id}" is waiting. \`blackbox ${verb}\` lists those that are, and \`blackbox audit\` how others ended.`,
    );
  }
  if (process.env[RUN_VARIABLE] === action.run_id)
    throw new UserError('A run cannot answer for its own action. Use another terminal, or the dashboard.');

  if (!options.json) print(describeWaiting(action, colorsFor(process.stdout)));
  const mustConfirm = verb === 'approve' && !options.yes && !options.json && process.stdin.isTTY;
  if (mustConfirm && !(await confirmed())) throw new UserError('Not approved. It is still waiting.');

  const result = await recorder.call('POST', `/api/actions/${action.action_id}/${verb}`);
  if (options.json) printJson(result);
  else print(verb === 'approve' ? 'Approved.' : 'Rejected.');
}

function list(waiting: WaitingAction[], { json }: Options): void {
  if (json) printJson({ schema: 1, waiting });
  else if (waiting.length === 0) say('No action is waiting.');
  else print(waiting.map((action) => describeWaiting(action, colorsFor(process.stdout))).join('\n\n'));
}

async function confirmed(): Promise<boolean> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const reply = await terminal.question('Run it? [y/N] ').catch(() => '');
  terminal.close();
  return /^y(es)?$/i.test(reply.trim());
}
