import { says } from '@blackbox/simulator/reply';
import { prepareScratchCodex } from '@blackbox/simulator/scratch-codex';
import { startSimulator } from '@blackbox/simulator/server';
import { story } from '@blackbox/simulator/story';
import { BLACKBOX, confirmStored, startRecorder } from '../contenders/recorder.ts';
import { output } from '../lib/processes.ts';
import type { Row } from '../lib/report.ts';
import { interleave, percentile, timeOnce } from '../lib/sampling.ts';
import type { Scratch } from '../lib/scratch.ts';

const WARM_UP_ROUNDS = 2;
const ROUNDS = 20;

/** What `blackbox run` adds to a one-turn `codex exec`, with the recorder up and caches warm. */
export async function* measure(scratch: Scratch): AsyncIterable<Row> {
  const simulator = await startSimulator(story([says('Done.')]));
  scratch.onClose(simulator.close);
  const recorder = await startRecorder(scratch, simulator.origin);
  const codex = prepareScratchCodex(scratch.folder, { origin: simulator.origin });
  const options = { cwd: codex.project, env: { ...recorder.env, ...codex.env } };

  const plain = () => output('codex', ['exec', 'Go'], options);
  const recorded = () => output(process.execPath, [BLACKBOX, 'run', 'codex', 'exec', 'Go'], options);
  await interleave([plain, recorded], timeOnce, WARM_UP_ROUNDS);
  const times = await interleave([plain, recorded], timeOnce, ROUNDS);

  const plainMs = percentile(times(plain), 50);
  yield {
    work: 'Added to codex exec',
    unit: 'ms',
    value: percentile(times(recorded), 50) - plainMs,
    others: { 'codex exec alone': plainMs },
    target: { atMost: 250 },
  };

  // Half of the runs went round the recorder, and all were served alike.
  const { turns, total_tokens } = simulator.served;
  await confirmStored(recorder, { turns: turns / 2, total_tokens: total_tokens / 2 });
}
