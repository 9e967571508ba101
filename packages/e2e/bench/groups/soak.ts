import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startUpstream } from '../contenders/direct.ts';
import { confirmStored, startRecorder } from '../contenders/recorder.ts';
import type { Row } from '../lib/report.ts';
import { residentMb } from '../lib/resources.ts';
import { percentile } from '../lib/sampling.ts';
import type { Scratch } from '../lib/scratch.ts';
import { playSession } from '../traffic/client.ts';

const SESSIONS = 2_000;
const TURNS_PER_SESSION = 50;

/** Whether the recorder's memory stays flat over 100,000 turns. */
export async function* measure(scratch: Scratch): AsyncIterable<Row> {
  const upstream = await startUpstream(scratch);
  const recorder = await startRecorder(scratch, upstream.origin);
  // These minutes stand for months, so sessions must end in them too: by default none would for half an hour.
  writeFileSync(
    join(String(recorder.env.BLACKBOX_HOME), 'config.toml'),
    '[thresholds]\nsession_idle = "20s"\n',
  );

  const sizes: number[] = [];
  for (let index = 0; index < SESSIONS; index += 1) {
    await playSession(recorder, index % 2 === 0 ? 'sse' : 'websocket', 'small', TURNS_PER_SESSION);
    sizes.push(residentMb(recorder.pid, 'now'));
  }

  // Medians, since the heap rises and falls between collections. The first fifth is the warm-up.
  const fifth = SESSIONS / 5;
  yield {
    work: 'Memory, last fifth of 100,000 turns',
    unit: 'MB',
    value: percentile(sizes.slice(-fifth), 50),
    others: { 'second fifth': percentile(sizes.slice(fifth, 2 * fifth), 50) },
    target: { ratio: 1.1 },
  };
  await confirmStored(recorder);
}
