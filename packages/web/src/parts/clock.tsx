import { type Doing, describePhase } from '@blackbox/core/model/phase';
import { formatOffset } from '@blackbox/core/postmortem/history';
import { signal } from '@preact/signals';
import { connection } from '../api/events.ts';
import { Prose } from './prose.tsx';

const TICK_MS = 250;

const lastTick = signal(Date.now());

// Cut off from the recorder, nobody knows whether a turn is still quiet, so the clocks stop.
setInterval(() => {
  if (!document.hidden && connection.peek() === 'open') lastTick.value = Date.now();
}, TICK_MS);

/** The age of an answer. A component that calls this is drawn again as it grows. */
export function elapsedSince(receivedAt: number): number {
  return Math.max(0, lastTick.value - receivedAt);
}

/** What a live session is doing, with a running clock. */
export function Activity({ doing, receivedAt }: { doing: Doing; receivedAt: number }) {
  const phase_seconds = (doing.phase_seconds ?? 0) + elapsedSince(receivedAt) / 1000;
  const words = describePhase({ ...doing, phase_seconds }, formatOffset);
  if (words === null) return null;
  return (
    <span class={`activity ${doing.phase}`} role="timer">
      <span class="clipped">
        <Prose text={words.charAt(0).toUpperCase() + words.slice(1)} />
      </span>
    </span>
  );
}
