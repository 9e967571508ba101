import { fork } from 'node:child_process';
import { nextMessage } from '../lib/processes.ts';
import type { Scratch } from '../lib/scratch.ts';
import type { Contender } from './contender.ts';

/** The upstream with no proxy before it: the baseline for every added time. */
export async function startUpstream(scratch: Scratch): Promise<Contender> {
  const child = scratch.adopt(fork(new URL('../traffic/upstream.ts', import.meta.url)));
  return { name: 'direct', origin: String(await nextMessage(child)), pid: Number(child.pid), turns: 0 };
}
