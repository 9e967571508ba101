import type { Decision, State } from '@blackbox/core/model/decision';
import { formatDuration } from '@blackbox/core/model/format';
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

const NOTABLE_SILENCE_SECONDS = 5;

export function paintState(text: string, state: State, colors: Colors): string {
  return colors[COLOR_OF_STATE[state]](text);
}

export function describePhase({ phase, phase_seconds: seconds, tool }: Decision): string | null {
  const lasted = formatDuration(Math.max(1, Math.round(seconds ?? 0)) * 1000);
  switch (phase) {
    case 'awaiting_response':
      return `awaiting a response for ${lasted}`;
    case 'streaming':
      return (seconds ?? 0) < NOTABLE_SILENCE_SECONDS ? 'streaming' : `streaming, silent for ${lasted}`;
    case 'running_tool':
      return `running \`${tool}\` for ${lasted}`;
    case 'idle':
      return `idle for ${lasted}`;
    default:
      return null;
  }
}
