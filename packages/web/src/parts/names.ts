import { formatDuration, plural } from '@blackbox/core/model/format';
import { inert } from '@blackbox/core/model/inert';
import type { Totals } from '@blackbox/core/model/usage';
import { projectName } from '@blackbox/core/postmortem/shareable';

export function projectLabel(project: string | null): string {
  return project === null ? 'No project' : inert(projectName(project));
}

export function modelLabel(model: string | null): string {
  return inert(model ?? 'unknown model');
}

export function agoLabel(milliseconds: number): string {
  return milliseconds < 10_000 ? 'just now' : `${formatDuration(milliseconds)} ago`;
}

/** In the reader's own time zone. */
export function timeLabel(at: number, timeStyle: 'short' | 'medium' = 'short'): string {
  return new Date(at).toLocaleString(undefined, { dateStyle: 'medium', timeStyle });
}

export function costNote({ unpriced_turns }: Totals): string {
  return unpriced_turns > 0 ? `${plural(unpriced_turns, 'turn')} unpriced` : 'at API prices';
}
