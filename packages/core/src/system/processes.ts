// What the system tells of its processes: /proc on Linux, `ps` and `lsof` elsewhere.

import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import type { ProcessId } from '../model/run.ts';

export interface ProcessEntry extends ProcessId {
  parent: number;
  group: number;
}

const HAS_PROC = process.platform === 'linux';
const ACCESS_MODE = 0o3;
let bootId: string | undefined;

/** Every live process. One that has exited and only waits to be collected is left out. */
export function listProcesses(): ProcessEntry[] {
  if (!HAS_PROC) return fromPs(['-ax']);
  return readdirSync('/proc').flatMap((name) => (/^\d+$/.test(name) && fromProc(Number(name))) || []);
}

export function processId(pid: number): ProcessId | null {
  const entry = HAS_PROC ? fromProc(pid) : fromPs(['-p', String(pid)])[0];
  return entry ? { pid, started: entry.started } : null;
}

export function isAlive({ pid, started }: ProcessId): boolean {
  return processId(pid)?.started === started;
}

/** Checks the start time first, so that a reused pid is never signalled. */
export function signalProcess(target: ProcessId, signal: NodeJS.Signals): void {
  try {
    if (isAlive(target)) process.kill(target.pid, signal);
  } catch {
    // It has just ended, or is another user's.
  }
}

/** Whether a process was started with this `NAME=value`. Known on Linux alone. */
export function hasInEnvironment(pid: number, assignment: string): boolean {
  return HAS_PROC && `\0${readProc(pid, 'environ')}`.includes(`\0${assignment}\0`);
}

/** Whether a process can write to this process's standard input; `null` where the system does not say. */
export function writesToOurStdin(pid: number): boolean | null {
  try {
    const pipe = readlinkSync('/proc/self/fd/0');
    return readdirSync(`/proc/${pid}/fd`).some((fd) => linkOf(pid, fd) === pipe && isOpenForWriting(pid, fd));
  } catch {
    return null;
  }
}

/** How far into a file on standard input someone has already read. */
export function stdinOffset(): number {
  const stated = HAS_PROC
    ? /^pos:\s*(\d+)/m.exec(readProc(process.pid, 'fdinfo/0'))
    : /^o(?:0t)?(\w+)/m.exec(output('lsof', ['-a', '-p', String(process.pid), '-d', '0', '-o', '-Fo']));
  return Number(stated?.[1] ?? 0);
}

function fromProc(pid: number): ProcessEntry | null {
  const stat = readProc(pid, 'stat');
  // The name, in parentheses, can hold anything. The fields after it are those of proc(5), from the third on.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  if (stat === '' || fields[0] === 'Z') return null;
  // Start times count from the boot.
  bootId ??= readProc('sys', 'kernel/random/boot_id').slice(0, 8);
  return { pid, parent: Number(fields[1]), group: Number(fields[2]), started: `${bootId}:${fields[19]}` };
}

function fromPs(selection: string[]): ProcessEntry[] {
  const lines = output('ps', [...selection, '-o', 'pid=,ppid=,pgid=,stat=,lstart=']).split('\n');
  return lines.flatMap((line) => {
    const [pid, parent, group, state = 'Z', ...started] = line.trim().split(/\s+/);
    if (state.startsWith('Z')) return [];
    return { pid: Number(pid), parent: Number(parent), group: Number(group), started: started.join(' ') };
  });
}

function isOpenForWriting(pid: number, fd: string): boolean {
  const flags = /^flags:\s*(\d+)/m.exec(readProc(pid, `fdinfo/${fd}`))?.[1] ?? '0';
  return (Number.parseInt(flags, 8) & ACCESS_MODE) !== 0;
}

function linkOf(pid: number, fd: string): string | null {
  try {
    return readlinkSync(`/proc/${pid}/fd/${fd}`);
  } catch {
    return null;
  }
}

/** Empty for a process that has gone, or is another user's. */
function readProc(owner: number | string, file: string): string {
  try {
    return readFileSync(`/proc/${owner}/${file}`, 'latin1');
  } catch {
    return '';
  }
}

// A fixed locale and zone, so that the supervisor and the recorder spell a start time alike.
function output(command: string, args: string[]): string {
  const env = { PATH: '/usr/bin:/bin:/usr/sbin', LC_ALL: 'C', TZ: 'UTC' };
  return spawnSync(command, args, { encoding: 'utf8', env }).stdout ?? '';
}
