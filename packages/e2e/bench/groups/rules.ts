import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { hookCommand } from '@blackbox/cli/rules/hook-command';
import { says } from '@blackbox/simulator/reply';
import { prepareScratchCodex } from '@blackbox/simulator/scratch-codex';
import { startSimulator } from '@blackbox/simulator/server';
import { story } from '@blackbox/simulator/story';
import { BLACKBOX, startRecorder } from '../contenders/recorder.ts';
import { output, until } from '../lib/processes.ts';
import type { Row } from '../lib/report.ts';
import { interleave, percentile, timeOnce } from '../lib/sampling.ts';
import { ROOT, type Scratch } from '../lib/scratch.ts';

const WARM_UP_ROUNDS = 3;
const ROUNDS = 40;
const COMMAND = 'cd src && git status --short | head -n 20 && npm test -- --run > test.log 2>&1';

/** One decision by both packs, from the start of the hook's shell to its exit, inside a live run. */
export async function* measure(scratch: Scratch): AsyncIterable<Row> {
  const simulator = await startSimulator(story([says('Done.', { holdUntil: new Promise(() => {}) })]));
  scratch.onClose(simulator.close);
  const recorder = await startRecorder(scratch, simulator.origin);
  const codex = prepareScratchCodex(scratch.folder, { origin: simulator.origin });
  const options = { cwd: codex.project, env: { ...recorder.env, ...codex.env } };
  const blackbox = (...args: string[]) => output(process.execPath, [BLACKBOX, ...args], options);

  const flags = ['--rules', 'destructive', '--rules', 'secrets'];
  scratch
    .adopt(execFile(process.execPath, [BLACKBOX, 'run', ...flags, 'codex', 'exec', 'Go'], options))
    .stdin?.end();
  await until('the run to make a request', () => simulator.requests.some(({ kind }) => kind === 'user'));
  const events = (await blackbox('watch', '--no-follow', '--json')).trim().split('\n');
  const env = { ...options.env, BLACKBOX_RUN_ID: JSON.parse(events.at(-1) ?? '').run_id };

  const hook = hookCommand(join(scratch.folder, 'blackbox'), join(ROOT, 'dist/hook.js'));
  const input = JSON.stringify({ cwd: codex.project, tool_name: 'Bash', tool_input: { command: COMMAND } });
  const decision = () => {
    const running = promisify(execFile)('bash', ['-c', hook], { env });
    running.child.stdin?.end(input);
    return running;
  };
  const node = () => output(process.execPath, ['-e', '0'], options);
  await interleave<() => Promise<unknown>>([node, decision], timeOnce, WARM_UP_ROUNDS);
  const times = await interleave<() => Promise<unknown>>([node, decision], timeOnce, ROUNDS);

  const { entries } = JSON.parse(await blackbox('audit', '--outcome', 'allow', '--json'));
  if (entries.length !== WARM_UP_ROUNDS + ROUNDS)
    throw new Error(`Only ${entries.length} actions were allowed.`);
  yield {
    work: 'One decision',
    unit: 'ms',
    value: percentile(times(decision), 50),
    others: { 'node -e 0': percentile(times(node), 50) },
    target: { ratio: 3 },
  };
}
