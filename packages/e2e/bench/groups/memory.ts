import { setTimeout as sleep } from 'node:timers/promises';
import { startUpstream } from '../contenders/direct.ts';
import { confirmStored, startRecorder } from '../contenders/recorder.ts';
import type { Row } from '../lib/report.ts';
import { cpuMs, residentMb } from '../lib/resources.ts';
import type { Scratch } from '../lib/scratch.ts';
import { playSession } from '../traffic/client.ts';

// V8 tidies its heap some seconds after the last work.
const SETTLE_MS = 20_000;
const IDLE_MS = 30_000;
const STREAMS = 16;
const TURNS_PER_STREAM = 100;

/** The recorder's footprint at rest, and with many agents at work. */
export async function* measure(scratch: Scratch): AsyncIterable<Row> {
  const upstream = await startUpstream(scratch);
  const recorder = await startRecorder(scratch, upstream.origin);
  const { pid } = recorder;

  // One turn on each transport first, so that code which loads late is counted.
  await playSession(recorder, 'sse', 'typical', 1);
  await playSession(recorder, 'websocket', 'typical', 1);
  await sleep(SETTLE_MS);
  const cpuBefore = cpuMs(pid);
  await sleep(IDLE_MS);
  const idlePercent = (100 * (cpuMs(pid) - cpuBefore)) / IDLE_MS;
  yield { work: 'CPU, idle', unit: '%', value: idlePercent, target: { atMost: 0.1 } };
  yield { work: 'Memory, idle', unit: 'MB', value: residentMb(pid, 'now'), target: { atMost: 90 } };

  const streams = Array.from({ length: STREAMS }, (_, index) =>
    playSession(recorder, index % 2 === 0 ? 'sse' : 'websocket', 'typical', TURNS_PER_STREAM),
  );
  await Promise.all(streams);
  const peak = residentMb(pid, 'peak');
  yield { work: `Peak memory, ${STREAMS} busy streams`, unit: 'MB', value: peak, target: { atMost: 200 } };
  await confirmStored(recorder);
}
