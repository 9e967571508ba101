import { spawnSync } from 'node:child_process';
import { findHome } from '@blackbox/core/home/paths';
import { messageOf } from '@blackbox/core/model/errors';
import { quote } from 'shell-quote';
import { colorsFor, say } from '../output/terminal.ts';
import type { Output } from '../supervisor/output.ts';
import { eventLine } from './event-line.ts';
import { follow } from './follow.ts';

/** Call when the run has ended. */
type StopWatching = () => Promise<void>;

const PANE_LINES = '10';

/** `run --watch`. `output` is a headless run's; any other run has a screen that must not be drawn over. */
export function watchRun(runId: string, output: Output | null): StopWatching {
  return output ? interleave(runId, output) : openPane(runId);
}

function interleave(runId: string, output: Output): StopWatching {
  const colors = colorsFor(process.stderr);
  let isOver = false;

  async function pass(): Promise<void> {
    for await (const event of follow({ sessionId: null, runId, history: 0, isOver: () => isOver })) {
      output.writeLines(`${eventLine(event, false, colors)}\n`);
    }
  }
  const passing = pass().catch((error) => output.say(`--watch has stopped: ${messageOf(error)}`));
  return () => {
    isOver = true;
    return passing;
  };
}

function openPane(runId: string): StopWatching {
  const watch = ['watch', '--run', runId];
  // The pane's shell has tmux's environment, not this one's.
  const command = quote([
    'env',
    `BLACKBOX_HOME=${findHome().folder}`,
    process.execPath,
    process.argv[1] ?? '',
    ...watch,
  ]);
  const here = process.env.TMUX && process.env.TMUX_PANE;
  const pane =
    here && tmux('split-window', '-d', '-v', '-l', PANE_LINES, '-t', here, '-P', '-F', '#{pane_id}', command);

  if (!pane) {
    const home = process.env.BLACKBOX_HOME ? `BLACKBOX_HOME=${quote([findHome().folder])} ` : '';
    say(`To watch this run, open a second terminal and enter: ${home}blackbox ${watch.join(' ')}`);
  }
  return async () => {
    if (pane) tmux('kill-pane', '-t', pane);
  };
}

function tmux(...args: string[]): string | undefined {
  return spawnSync('tmux', args, { encoding: 'utf8' }).stdout?.trim();
}
