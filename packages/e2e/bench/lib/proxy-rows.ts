import { fork } from 'node:child_process';
import type { Contender } from '../contenders/contender.ts';
import { startPipe, startUpstream } from '../contenders/direct.ts';
import { startPeers } from '../contenders/peers.ts';
import { confirmStored, startRecorder } from '../contenders/recorder.ts';
import { playSession } from '../traffic/client.ts';
import type { Transport } from '../traffic/transports.ts';
import { nextMessage } from './processes.ts';
import type { Row } from './report.ts';
import { cpuMs } from './resources.ts';
import { interleave, percentile } from './sampling.ts';
import type { Scratch } from './scratch.ts';

/** Everything that is measured side by side, over one transport. */
interface Field {
  transport: Transport;
  direct: Contender;
  recorder: Contender;
  peers: Contender[];
  all: Contender[];
}

const TURNS_PER_ROUND = { typical: 100, large: 20 };

export async function* proxyRows(scratch: Scratch, transport: Transport): AsyncIterable<Row> {
  const direct = await startUpstream(scratch);
  const recorder = await startRecorder(scratch, direct.origin);
  const peers = await startPeers(scratch, direct.origin, transport);
  const field = { transport, direct, recorder, peers, all: [direct, recorder, ...peers] };

  yield* await costRows(field, 'typical');
  yield* await costRows(field, 'large');
  yield await pacedRow(field);
  // The pipe shows how much of a stall is the wait for a core. That row's target is no ratio, so it sets none.
  const pipe = await startPipe(scratch, direct.origin);
  yield await stallRow({ ...field, peers: [...peers, pipe], all: [...field.all, pipe] }, scratch);
  await confirmStored(recorder);
}

async function costRows(field: Field, shape: 'typical' | 'large'): Promise<Row[]> {
  async function round(contender: Contender): Promise<number[]> {
    const timings = await playSession(contender, field.transport, shape, TURNS_PER_ROUND[shape]);
    return timings.map(({ lastByteMs }) => lastByteMs);
  }
  const { times, cpuPerTurn } = await costs(field.all, round);
  return [
    row(field, `CPU per request, ${shape}`, { ratio: 0.5 }, cpuPerTurn),
    row(field, `Added time to last byte, ${shape}`, { ratio: 0.5 }, overDirect(field, times, 50)),
  ];
}

async function pacedRow(field: Field): Promise<Row> {
  const delays = await interleave(field.all, (contender) => pacedDelays(contender, field.transport));
  return row(field, 'Added delay per paced event', { ratio: 0.75 }, overDirect(field, delays, 50));
}

async function stallRow(field: Field, scratch: Scratch): Promise<Row> {
  const script = new URL('../traffic/neighbour.ts', import.meta.url);

  const delays = await interleave(field.all, async (contender) => {
    const neighbour = scratch.adopt(fork(script, [contender.origin, field.transport]));
    await nextMessage(neighbour);
    const samples = await pacedDelays(contender, field.transport);
    neighbour.send('stop');
    contender.turns += Number(await nextMessage(neighbour));
    return samples;
  });
  return row(field, 'Stall beside large requests', { atMost: 5 }, overDirect(field, delays, 99));
}

async function pacedDelays(contender: Contender, transport: Transport): Promise<number[]> {
  const timings = await playSession(contender, transport, 'paced', 1);
  return timings.flatMap(({ eventDelaysMs }) => eventDelaysMs);
}

function overDirect({ direct }: Field, samples: (contender: Contender) => number[], rank: number) {
  return (contender: Contender) => percentile(samples(contender), rank) - percentile(samples(direct), rank);
}

function row(
  field: Field,
  work: string,
  target: Row['target'],
  figure: (contender: Contender) => number,
): Row {
  const others = Object.fromEntries(field.peers.map((peer) => [peer.name, figure(peer)]));
  return { work, unit: 'ms', value: figure(field.recorder), others, target };
}

/** `round` plays some turns through a contender, and answers the time of each. */
export async function costs(contenders: Contender[], round: (contender: Contender) => Promise<number[]>) {
  // One round to warm up.
  await interleave(contenders, round, 1);

  // CPU is read around all the rounds, so that work put off until after a reply counts too.
  const cpuBefore = new Map(contenders.map(({ pid }) => [pid, cpuMs(pid)]));
  const times = await interleave(contenders, round);
  const cpuPerTurn = (contender: Contender) =>
    (cpuMs(contender.pid) - (cpuBefore.get(contender.pid) ?? 0)) / times(contender).length;

  return { times, cpuPerTurn };
}
