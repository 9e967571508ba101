import { type ActionOutcome, letsRun } from '@blackbox/core/model/action';
import type { State } from '@blackbox/core/model/decision';
import type { Colors } from './terminal.ts';

const COLOR_OF_STATE = {
  watching: 'dim',
  healthy: 'green',
  careful: 'yellow',
  cooldown: 'cyan',
  stop: 'red',
  blocked: 'magenta',
  ended: 'blue',
} as const;

export function paintState(text: string, state: State, colors: Colors): string {
  return colors[COLOR_OF_STATE[state]](text);
}

export function paintOutcome(text: string, outcome: ActionOutcome, colors: Colors): string {
  if (letsRun(outcome)) return colors.green(text);
  return outcome === 'ask' ? colors.yellow(text) : colors.red(text);
}
