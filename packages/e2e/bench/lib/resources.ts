import { readFileSync } from 'node:fs';

const CLOCK_TICK_MS = 10;

/** User and system time so far, of all threads, those that have ended included. */
export function cpuMs(pid: number): number {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  // Fields 14 and 15, counted from the end of the command's name, which may hold spaces.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return (Number(fields[11]) + Number(fields[12])) * CLOCK_TICK_MS;
}

export function residentMb(pid: number, when: 'now' | 'peak'): number {
  const field = when === 'now' ? 'VmRSS' : 'VmHWM';
  const kibibytes = readFileSync(`/proc/${pid}/status`, 'utf8').match(`${field}:\\s+(\\d+)`)?.[1];
  return Number(kibibytes) / 1024;
}
