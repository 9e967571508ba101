import { join } from 'node:path';
import { freePort, output, until } from '../lib/processes.ts';
import { ROOT, type Scratch } from '../lib/scratch.ts';
import { TOKENS } from '../traffic/shapes.ts';
import type { Contender } from './contender.ts';

export const BLACKBOX = join(ROOT, 'dist/blackbox.js');

interface Recorder extends Contender {
  /** The environment in which a command finds this recorder. */
  env: Record<string, string>;
}

interface Bill {
  turns: number;
  total_tokens: number;
}

/** The built recorder with an empty data folder, open to traffic that belongs to no run. */
export async function startRecorder(scratch: Scratch, upstream: string): Promise<Recorder> {
  const env = {
    ...scratch.env,
    BLACKBOX_HOME: join(scratch.folder, 'blackbox'),
    BLACKBOX_UPSTREAM: `${upstream}/v1`,
    BLACKBOX_PROXY_PORT: String(await freePort()),
    BLACKBOX_API_PORT: String(await freePort()),
  };
  scratch.onClose(() => blackbox(env, 'down', '--force'));
  await blackbox(env, 'up', '--no-stack');

  const health = await fetch(`http://127.0.0.1:${env.BLACKBOX_API_PORT}/health`);
  const { pid } = (await health.json()) as { pid: number };
  return { name: 'blackbox', origin: `http://127.0.0.1:${env.BLACKBOX_PROXY_PORT}`, pid, turns: 0, env };
}

/** A figure counts only if the recorder did its job: every turn stored, with its tokens. */
export async function confirmStored(recorder: Recorder, served: Bill = billOf(recorder)): Promise<void> {
  const expected = describe(served);
  let stored = '';
  await until(`the recorder to store ${expected}`, async () => {
    stored = describe(await storedBill(recorder));
    return stored === expected;
  }).catch((cause) => {
    throw new Error(`The upstream served ${expected}, but the recorder stored ${stored}.`, { cause });
  });
  console.log(`  Stored all ${expected}.`);
}

function billOf({ turns }: Recorder): Bill {
  return { turns, total_tokens: turns * (TOKENS.input + TOKENS.output) };
}

async function storedBill({ env }: Recorder): Promise<Bill> {
  const listing = await blackbox(env, 'sessions', '--json', '--limit', '100000');
  const { sessions } = JSON.parse(listing) as { sessions: { totals: Bill }[] };
  const sum = (field: keyof Bill) => sessions.reduce((total, { totals }) => total + totals[field], 0);
  return { turns: sum('turns'), total_tokens: sum('total_tokens') };
}

function describe({ turns, total_tokens }: Bill): string {
  return `${turns} turns and ${total_tokens} tokens`;
}

function blackbox(env: Record<string, string>, ...args: string[]): Promise<string> {
  return output(process.execPath, [BLACKBOX, ...args], { env });
}
