import type { Decision } from './decision.ts';
import { formatDuration } from './format.ts';

export type Doing = Pick<Decision, 'phase' | 'phase_seconds' | 'tool'>;

const NOTABLE_SILENCE_SECONDS = 5;

export function describePhase(
  { phase, phase_seconds: seconds, tool }: Doing,
  format = formatDuration,
): string | null {
  const lasted = format(Math.max(1, Math.round(seconds ?? 0)) * 1000);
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
