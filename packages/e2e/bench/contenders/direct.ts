import { fork } from 'node:child_process';
import { nextMessage } from '../lib/processes.ts';
import type { Scratch } from '../lib/scratch.ts';
import type { Contender } from './contender.ts';

/** The upstream with no proxy before it: the baseline for every added time. */
export function startUpstream(scratch: Scratch, pemFile?: string): Promise<Contender> {
  return start(scratch, 'direct', '../traffic/upstream.ts', pemFile ? [pemFile] : []);
}

/** The least that any proxy in Node could add. */
export function startPipe(scratch: Scratch, upstream: string): Promise<Contender> {
  return start(scratch, 'bare pipe', './pipe.ts', [upstream]);
}

/** What forwarding over HTTP costs before anything is recorded. */
export function startLibrary(scratch: Scratch, upstream: string): Promise<Contender> {
  return start(scratch, 'library alone', './library.ts', [upstream]);
}

async function start(scratch: Scratch, name: string, script: string, args: string[]): Promise<Contender> {
  const child = scratch.adopt(fork(new URL(script, import.meta.url), args));
  return { name, origin: String(await nextMessage(child)), pid: Number(child.pid), turns: 0 };
}
