import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { homeAt } from '@blackbox/core/home/paths';
import { ensureToken } from '@blackbox/core/home/token';
import { says } from '@blackbox/simulator/reply';
import { startSimulator } from '@blackbox/simulator/server';
import { BLACKBOX, confirmStored, startRecorder } from '../contenders/recorder.ts';
import type { Row } from '../lib/report.ts';
import { percentile } from '../lib/sampling.ts';
import type { Scratch } from '../lib/scratch.ts';

const WARM_UP_TURNS = 3;
const TURNS = 60;
const PATIENCE_MS = 10_000;

/** From the upstream's end of a turn to its line in `watch`, and to the Now view that the dashboard then fetches. */
export async function* measure(scratch: Scratch): AsyncIterable<Row> {
  const heard = new EventEmitter();
  const simulator = await startSimulator(() =>
    says('Done.', { holdUntil: once(heard, 'release').then(() => {}) }),
  );
  scratch.onClose(simulator.close);
  const recorder = await startRecorder(scratch, simulator.origin);
  const { env } = recorder;
  const headers = { authorization: `Bearer ${ensureToken(homeAt(String(env.BLACKBOX_HOME)))}` };
  const api = (path: string): Promise<Response> =>
    fetch(`http://127.0.0.1:${env.BLACKBOX_API_PORT}/api/${path}`, { headers });

  function listen(reader: string, input: Readable): void {
    createInterface({ input })
      .on('line', (line) => heard.emit(`${reader} ${/"type":"(\w+)"/.exec(line)?.[1]}`))
      // The stream is cut when the recorder stops.
      .on('error', () => {});
  }
  const next = (name: string): Promise<unknown> =>
    once(heard, name, { signal: AbortSignal.timeout(PATIENCE_MS) });
  listen('watch', scratch.adopt(spawn(process.execPath, [BLACKBOX, 'watch', '--json'], { env })).stdout);
  listen('stream', Readable.from((await api('events')).body ?? []));

  const delays = { watch: [] as number[], 'the dashboard': [] as number[] };
  for (let turn = 0; turn < WARM_UP_TURNS + TURNS; turn += 1) {
    const started = next('watch turn_start');
    const body = JSON.stringify({ model: 'gpt-5.5', stream: true, input: [] });
    const reply = fetch(`${recorder.origin}/v1/responses`, { method: 'POST', body }).then((response) =>
      response.text(),
    );
    await started;
    // Spreads the turns' ends over the interval at which `watch` looks.
    await sleep(20 + ((turn * 7) % 50));

    const releasedAt = performance.now();
    const note = (reader: keyof typeof delays) => () => delays[reader].push(performance.now() - releasedAt);
    const seen = [
      next('watch turn_summary').then(note('watch')),
      next('stream turn_summary')
        .then(async () => (await api('now')).text())
        .then(note('the dashboard')),
    ];
    heard.emit('release');
    await Promise.all([reply, ...seen]);
  }

  for (const [reader, all] of Object.entries(delays)) {
    const warm = all.slice(WARM_UP_TURNS);
    const others = { p50: percentile(warm, 50) };
    yield {
      work: `An event to ${reader}, p95`,
      unit: 'ms',
      value: percentile(warm, 95),
      others,
      target: { atMost: 100 },
    };
  }
  await confirmStored(recorder, simulator.served);
}
