import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { BLACKBOX } from '../contenders/recorder.ts';
import { writeCodexHistory } from '../lib/codex-history.ts';
import { output } from '../lib/processes.ts';
import type { Row } from '../lib/report.ts';
import { residentMb } from '../lib/resources.ts';
import { interleave, percentile, timeOnce } from '../lib/sampling.ts';
import type { Scratch } from '../lib/scratch.ts';

const SESSIONS = 2000;
const ROUNDS = 15;

/** `import` and `usage` on 2,000 session files, beside ccusage. */
export async function* measure(scratch: Scratch): AsyncIterable<Row> {
  const history = await writeCodexHistory(scratch, SESSIONS, 42, 1400);
  // A real history is on disk already, and is not being written out during the rounds.
  await output('sync', ['--file-system', history.codexHome], { env: scratch.env });
  const envOf = (home: string): NodeJS.ProcessEnv => ({
    ...scratch.env,
    CODEX_HOME: history.codexHome,
    BLACKBOX_HOME: join(scratch.folder, home),
  });
  let homes = 0;
  const fresh = (): NodeJS.ProcessEnv => envOf(`fresh-${homes++}`);

  const ccusage = () => output('ccusage', ['codex', 'daily', '--json', '--offline'], { env: envOf('none') });
  const firstImport = () => output(process.execPath, [BLACKBOX, 'import'], { env: fresh() });
  const usage = () => output(process.execPath, [BLACKBOX, 'usage', '--json'], { env: envOf('kept') });

  const counted = [
    JSON.parse(await usage()).totals.total_tokens,
    JSON.parse(await ccusage()).totals.totalTokens,
  ];
  if (counted.some((tokens) => tokens !== history.totalTokens))
    throw new Error(
      `Of ${history.totalTokens} tokens, Blackbox and ccusage counted ${counted.join(' and ')}.`,
    );

  const times = await interleave([ccusage, firstImport, usage], timeOnce, ROUNDS);
  const others = { ccusage: percentile(times(ccusage), 50) };
  const size = `${Math.round(history.bytes / 1e6)} MB`;
  yield {
    work: `First import, ${size}`,
    unit: 'ms',
    value: percentile(times(firstImport), 50),
    others,
    target: { ratio: 2 },
  };
  yield {
    work: 'First import, memory',
    unit: 'MB',
    value: await peakOfImport(fresh()),
    target: { atMost: 300 },
  };
  yield {
    work: 'usage afterwards',
    unit: 'ms',
    value: percentile(times(usage), 50),
    others,
    target: { ratio: 0.25 },
  };
}

async function peakOfImport(env: NodeJS.ProcessEnv): Promise<number> {
  const child = spawn(process.execPath, [BLACKBOX, 'import'], { env, stdio: 'ignore' });
  let peak = 0;
  // A process that has ended and is not yet reaped states no memory.
  for (; child.exitCode === null && child.signalCode === null; await sleep(5))
    peak = residentMb(child.pid ?? 0, 'peak') || peak;
  return peak;
}
