import { writeSync } from 'node:fs';
import { codeOf } from '../model/errors.ts';
import { isUnavailable, reasonOf } from '../store/faults.ts';

const STDERR = 2;
const QUIET_MS = 60_000;
const lastSaid = new Map<string, number>();

/** One line in the recorder's log, which is its stderr. The same line is said once a minute at most. */
export function log(line: string): void {
  const now = Date.now();
  if (Math.abs(now - (lastSaid.get(line) ?? 0)) < QUIET_MS) return;
  if (lastSaid.size > 100) lastSaid.clear();
  lastSaid.set(line, now);
  try {
    writeSync(STDERR, `${new Date(now).toISOString()} ${line}\n`);
  } catch {
    // The disk may be full, which is often what was to be said. `/health` and the metrics still tell.
  }
}

/** An unexpected error, without its message: that can quote the traffic, as a JSON parser's does. */
export function describeFault(error: unknown): string {
  if (!(error instanceof Error)) return 'an unknown error';
  if (isUnavailable(error) || codeOf(error)?.startsWith('SQLITE_'))
    return `${reasonOf(error)} (${codeOf(error)})`;
  const places = error.stack?.split('\n').filter((line) => /^ {4}at .*:\d+:\d+\)?$/.test(line)) ?? [];
  return [codeOf(error) ?? error.name, ...places.slice(0, 4).map((place) => place.trim())].join(' ');
}
