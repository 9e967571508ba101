import type { RunWork } from '@blackbox/core/model/run';
import { toolLabel } from '@blackbox/core/model/tool';
import type { RecorderLink } from './link.ts';
import type { Output } from './output.ts';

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
