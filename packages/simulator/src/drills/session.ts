import { addsFile, type Reply, refuses, runs, says, spawnsAgent, waitsForAgent } from '../reply.ts';
import type { ModelRequest } from '../request.ts';
import { type Scenario, story } from '../story.ts';
import type { Drill } from './drill.ts';
import { billed, compacts, RUNS_TEST, times, WRITES_TEST } from './props.ts';

const toolLoop: Drill = {
  name: 'tool-loop',
  story: 'The model reruns a failing test five times, and changes nothing.',
  scenario: () => story([WRITES_TEST, ...times(5, RUNS_TEST), says('The test seems to be flaky.')]),
  expected: { cause: 'tool_loop', severity: 'stop', active: true },
  exitCode: 0,
  state: 'stop',
};

const ROOM_FOR_AGENTS = '[features.multi_agent_v2]\nmax_concurrent_threads_per_session = 12';

export const SESSION_DRILLS: Drill[] = [
  toolLoop,
  {
    ...toolLoop,
    name: 'tool-loop-direct',
    story: 'The same loop, from a model that calls its tools directly.',
    codexFlags: ['-m', 'gpt-5.5'],
  },
  {
    ...toolLoop,
    name: 'tool-loop-ephemeral',
    story: 'The same loop, where Codex keeps no session file.',
    codexFlags: ['--ephemeral'],
  },
  {
    name: 'tool-loop-escaped',
    story: 'The model reruns a failing test three times, looking around in between, and then fixes it.',
    scenario: () =>
      story([
        WRITES_TEST,
        RUNS_TEST,
        runs('git status --short'),
        RUNS_TEST,
        runs('ls'),
        RUNS_TEST,
        addsFile('fixed', 'yes'),
        RUNS_TEST,
        says('The test passes.'),
      ]),
    expected: { cause: 'tool_loop', severity: 'careful', active: false },
    exitCode: 0,
    state: 'ended',
  },
  {
    name: 'reply-loop',
    story: 'The model keeps announcing that it will start, and never hands the turn back.',
    scenario: () => {
      const promise = 'I will get to work now.';
      return story([...times(5, says(promise, { endTurn: false })), says(promise)]);
    },
    expected: { cause: 'reply_loop', severity: 'stop', active: true },
    exitCode: 0,
    state: 'stop',
  },
  {
    name: 'context-high',
    story: 'The model reads until its context is 87% full.',
    codexFlags: ['-m', 'gpt-5.5'],
    scenario: () =>
      story([runs('ls', billed(120_000)), says('That was a lot to read.', billed(225_000, 120_000))]),
    expected: { cause: 'context_high', severity: 'careful', active: true },
    exitCode: 0,
    state: 'ended',
  },
  {
    name: 'compaction-useless',
    story: 'Codex compacts a full context, and it is still nearly full.',
    codexFlags: ['-m', 'gpt-5.5'],
    scenario: () =>
      story([runs('ls', billed(250_000)), says('There is no room to work.', billed(230_000))], {
        compaction: [compacts(250_000)],
      }),
    expected: { cause: 'context_high', severity: 'stop', active: true },
    exitCode: 0,
    state: 'stop',
  },
  {
    name: 'compaction-fails',
    story: 'The context is full, and the upstream refuses to compact it.',
    codexFlags: ['-m', 'gpt-5.5'],
    scenario: () =>
      story([runs('ls', billed(250_000))], {
        compaction: [
          refuses(400, { code: 'invalid_prompt', message: 'This conversation cannot be compacted.' }),
        ],
      }),
    expected: { cause: 'context_high', severity: 'stop', active: true },
    alsoNamed: ['request_rejected'],
    exitCode: 1,
    state: 'stop',
  },
  {
    name: 'compaction-loop',
    story: 'The model reads until Codex compacts, forgets what it read, and starts over, three times.',
    codexFlags: ['-m', 'gpt-5.5'],
    scenario: () => {
      const round = [runs('ls', billed(30_000)), runs('git status', billed(250_000, 30_000))];
      return story([...round, ...round, ...round, says('I need to read the code first.', billed(30_000))], {
        compaction: [compacts(250_000)],
      });
    },
    expected: { cause: 'compaction_loop', severity: 'careful', active: true },
    exitCode: 0,
    state: 'ended',
  },
  {
    name: 'cache-miss',
    story: 'A long prompt that was cached a moment ago is billed in full.',
    codexFlags: ['-m', 'gpt-5.5'],
    scenario: () =>
      story([
        runs('ls', billed(80_000)),
        runs('git status', billed(82_000, 80_000)),
        says('Done.', billed(84_000)),
      ]),
    expected: { cause: 'cache_miss', severity: 'careful', active: true },
    exitCode: 0,
    state: 'ended',
  },
  {
    name: 'cache-expired',
    story: 'The cache expires during a pause. The five minutes that takes are cut to one second here.',
    codexFlags: ['-m', 'gpt-5.5'],
    thresholds: 'cache_pause = "1s"',
    scenario: () =>
      story([
        runs('ls', billed(80_000)),
        runs('sleep 1.1', billed(82_000, 80_000)),
        says('Done.', billed(84_000)),
      ]),
    expected: { cause: 'cache_miss', severity: 'info', active: true },
    exitCode: 0,
    state: 'ended',
  },
  {
    name: 'polling-drain',
    story: 'The model spends ten turns waiting for a build, and resends its whole context with each.',
    scenario: () =>
      story([runs('echo building'), ...times(10, runs('sleep 0.01')), says('The build is done.')]),
    expected: { cause: 'polling_drain', severity: 'careful', active: true },
    exitCode: 0,
    state: 'ended',
  },
  {
    name: 'subagent-fanout',
    story: 'The model hands a small task to nine subagents at once.',
    codex: { tables: ROOM_FOR_AGENTS },
    scenario: () => crowd(9),
    expected: { cause: 'subagent_fanout', severity: 'careful', active: false },
    exitCode: 0,
    state: 'ended',
  },
  {
    name: 'subagent-depth',
    story: 'Each subagent passes the task on to another, three levels down.',
    codex: { tables: ROOM_FOR_AGENTS },
    scenario: () => {
      const isDeepest = ({ metadata }: ModelRequest): boolean =>
        metadata.agent_name === '/root/part/part/part';
      const steps = [spawnsAgent('part'), waitsForAgent(), says('It is done.')];
      const subagent = steps.map(
        (step) => (request: ModelRequest) => (isDeepest(request) ? says('I did it.') : step),
      );
      return story(steps, { subagent });
    },
    expected: { cause: 'subagent_fanout', severity: 'careful', active: false },
    exitCode: 0,
    state: 'ended',
  },
  {
    name: 'tool-waiting',
    story: 'A command hangs. The ten minutes that Blackbox allows are cut to one second here.',
    thresholds: 'tool_waiting = "1s"',
    scenario: () => story([runs('tail -f /dev/null & sleep 1.2; kill $!'), says('It never finished.')]),
    expected: { cause: 'tool_waiting', severity: 'careful', active: false },
    exitCode: 0,
    state: 'ended',
  },
  {
    name: 'quota-low',
    story: 'The weekly quota is 93% used, with two days to go.',
    codex: { login: 'chatgpt' },
    scenario: () => weeklyQuota(93, 2),
    expected: { cause: 'quota_low', severity: 'careful', active: true },
    exitCode: 0,
    state: 'ended',
  },
  {
    name: 'quota-on-course',
    story: 'The weekly quota is 60% used after two days, and on course to run out.',
    codex: { login: 'chatgpt' },
    scenario: () => weeklyQuota(60, 5),
    expected: { cause: 'quota_low', severity: 'info', active: true },
    exitCode: 0,
    state: 'ended',
  },
];

function weeklyQuota(usedPercent: number, daysLeft: number): Scenario {
  const resetAt = Math.round(Date.now() / 1000) + daysLeft * 86_400;
  return story([says('Done.', { quota: [{ usedPercent, windowMinutes: 7 * 1440, resetAt }] })]);
}

/** No subagent answers until all have asked, so that they are at work together however slow the machine. */
function crowd(size: number): Scenario {
  let arrived = 0;
  let release = (): void => {};
  const holdUntil = new Promise<void>((resolve) => {
    release = resolve;
  });
  const arrives = (): Reply => {
    arrived += 1;
    if (arrived === size) release();
    return says('My part is done.', { holdUntil });
  };

  const spawns = Array.from({ length: size }, (_, index) => spawnsAgent(`part_${index + 1}`));
  return story([...spawns, waitsForAgent(), says('All parts are done.')], { subagent: [arrives] });
}
