import { join } from 'node:path';
import { FORMATS } from '@blackbox/core/postmortem/formats';
import { BLACKBOX } from '../contenders/recorder.ts';
import { FIRST_VIEWS, firstViewTimer } from '../lib/first-view.ts';
import { output } from '../lib/processes.ts';
import type { Row } from '../lib/report.ts';
import { interleave, percentile, timeOnce } from '../lib/sampling.ts';
import type { Scratch } from '../lib/scratch.ts';
import { seedHome } from '../lib/seed.ts';

type Command = () => Promise<string>;

const ROUNDS = 15;
/** Times `node -e 0`. */
const TARGETS = { status: 2.5, guard: 2.5, sessions: 8, usage: 8, dashboard: 8, postmortem: 20 };
/** Room for noise, where the target is "no slower". */
const SAME = 1.1;

/** The reading commands against stores of several sizes, with no recorder up; then the dashboard. */
export async function* measure(scratch: Scratch): AsyncIterable<Row> {
  const bare: Command = () => output(process.execPath, ['-e', '0'], { env: scratch.env });
  const homeOf = (sessions: number, turnsEach: number): string =>
    join(scratch.folder, `${sessions}x${turnsEach}`);
  const store = (sessions: number, turnsEach: number): ((...args: string[]) => Command) => {
    const home = homeOf(sessions, turnsEach);
    seedHome(home, sessions, turnsEach);
    const env = { ...scratch.env, BLACKBOX_HOME: home };
    return (...args) =>
      () =>
        output(process.execPath, [BLACKBOX, ...args], { env });
  };

  const [long, longer] = [store(1, 10_000), store(1, 40_000)];
  for (const format of FORMATS) {
    const [ofLong, ofLonger] = [
      long('postmortem', '--format', format),
      longer('postmortem', '--format', format),
    ];
    const time = await medians([bare, ofLong, ofLonger]);
    yield row(`postmortem ${format}, 10,000`, time(ofLong), { 'node -e 0': time(bare) }, TARGETS.postmortem);
    yield row(`postmortem ${format}, 40,000`, time(ofLonger), { '10,000 turns': time(ofLong) }, 4);
  }
  const { turns } = JSON.parse(await long('postmortem', '--json')());
  if (turns.length !== 10_000) throw new Error(`The postmortem holds ${turns.length} turns of 10,000.`);

  const [small, large] = [store(10, 100), store(10_000, 100)];
  for (const name of ['status', 'sessions', 'guard'] as const) {
    const [ofSmall, ofLarge] = [small(name), large(name)];
    const time = await medians([bare, ofSmall, ofLarge]);
    yield row(`${name}, 1,000`, time(ofSmall), { 'node -e 0': time(bare) }, TARGETS[name]);
    yield row(`${name}, 1,000,000`, time(ofLarge), { 'node -e 0': time(bare) }, TARGETS[name]);
    if (name !== 'sessions')
      yield row(`${name}, growth`, time(ofLarge), { '1,000 turns': time(ofSmall) }, SAME);
  }

  for (const flags of ['--by day', '--by model', '--by session', '--json']) {
    const usage = large('usage', ...flags.split(' '));
    const time = await medians([bare, usage]);
    yield row(`usage ${flags}, 1,000,000`, time(usage), { 'node -e 0': time(bare) }, TARGETS.usage);
  }
  const { totals } = JSON.parse(await large('usage', '--json')());
  if (totals.turns !== 1_000_000) throw new Error(`usage counts ${totals.turns} turns of 1,000,000.`);

  const firstView = await firstViewTimer(scratch, homeOf(10_000, 100));
  for (const [name, path] of Object.entries(FIRST_VIEWS)) {
    const [ofBare, ofView] = [() => timeOnce(bare), () => firstView(path)];
    const times = await interleave([ofBare, ofView], (sample) => sample(), ROUNDS);
    const others = { 'node -e 0': percentile(times(ofBare), 50) };
    yield row(`${name}, 1,000,000`, percentile(times(ofView), 50), others, TARGETS.dashboard);
  }
}

async function medians(commands: Command[]): Promise<(command: Command) => number> {
  await interleave(commands, timeOnce, 1);
  const times = await interleave(commands, timeOnce, ROUNDS);
  return (command) => percentile(times(command), 50);
}

function row(work: string, value: number, others: Record<string, number>, ratio: number): Row {
  return { work, unit: 'ms', value, others, target: { ratio } };
}
