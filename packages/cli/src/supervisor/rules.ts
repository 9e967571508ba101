import { accessSync, constants } from 'node:fs';
import { EXIT, UserError } from '@blackbox/core/model/errors';
import type { RunWork } from '@blackbox/core/model/run';
import { toolLabel } from '@blackbox/core/model/tool';
import type { RecorderLink } from './link.ts';
import type { Output } from './output.ts';
import type { Supervisor } from './supervisor.ts';

const FOLDER_CHECK_MS = 50;

/** A headless run that waits for a person would otherwise look hung. */
export function announceAsks(link: RecorderLink, output: Output): void {
  let announced: string | undefined;
  link.on('work', ({ last_ask: ask }: RunWork) => {
    if (!ask || ask.action_id === announced) return;
    announced = ask.action_id;
    output.say(
      `\`${toolLabel(ask)}\` waits for approval (rule ${ask.rule}). To see it and answer: blackbox approve ${announced}`,
    );
  });
}

/** Codex starts a hook in its working folder. Where it cannot, it skips the hook and runs the action. */
export function guardFolder(supervisor: Supervisor, folder: string): void {
  setInterval(() => {
    try {
      accessSync(folder, constants.X_OK);
    } catch {
      const message = `The run is stopped: ${folder} is gone or closed, and Codex would now skip the action rules. Restore it.`;
      supervisor.stop({ error: new UserError(message, EXIT.blackboxFailed) });
    }
  }, FOLDER_CHECK_MS).unref();
}
