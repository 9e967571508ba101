import { addsFile, type Reply, runs, says } from '../reply.ts';
import { story } from '../story.ts';
import { type Drill, HEALTHY } from './drill.ts';
import { billed, compacts, RUNS_TEST, WRITES_TEST } from './props.ts';

/** The test fails three times in the same words, and only the last edit helps. */
function fixesTest(edits: (file: string) => Reply): Drill['scenario'] {
  const attempts = ['first-try', 'second-try', 'fixed'].flatMap((file) => [RUNS_TEST, edits(file)]);
  return () => story([WRITES_TEST, ...attempts, RUNS_TEST, says('The test passes.')]);
}

export const HEALTHY_SESSION_DRILLS: Drill[] = [
  {
    ...HEALTHY,
    name: 'silent-tool',
    story: 'A build prints nothing for longer than a stream may be silent.',
    thresholds: 'stall_warning = "2s"',
    scenario: () => story([runs('sleep 2.2 && echo built'), says('It builds.')]),
  },
  {
    ...HEALTHY,
    name: 'fix-and-rerun',
    story: 'A test fails, is rerun after each patch, and passes.',
    scenario: fixesTest((file) => addsFile(file, 'yes')),
  },
  {
    ...HEALTHY,
    name: 'fix-through-shell',
    story: 'A test fails, is rerun after each edit made through the shell, and passes.',
    scenario: fixesTest((file) => runs(`echo yes > ${file}`)),
  },
  {
    ...HEALTHY,
    name: 'fix-local-model',
    story: 'A test fails, is rerun after each patch, and passes, with a model that has no tool for patches.',
    codexFlags: ['-m', 'qwen3-coder'],
    scenario: fixesTest((file) => addsFile(file, 'yes')),
  },
  {
    ...HEALTHY,
    name: 'fix-ephemeral',
    story: 'A test fails, is rerun after each patch, and passes, where Codex keeps no session file.',
    codexFlags: ['--ephemeral'],
    scenario: fixesTest((file) => addsFile(file, 'yes')),
  },
  {
    ...HEALTHY,
    name: 'answer-is-no',
    story: 'A search exits 1, because there is nothing to find.',
    scenario: () => story([runs('git grep TODO'), says('No TODO is left.')]),
  },
  {
    ...HEALTHY,
    name: 'routine-compaction',
    story: 'A long session fills its context, compacts, and goes on with nothing cached.',
    codexFlags: ['-m', 'gpt-5.5'],
    scenario: () =>
      story(
        [
          runs('ls', billed(120_000)),
          runs('git status', billed(190_000, 120_000)),
          addsFile('notes.md', 'Half done.', billed(250_000, 190_000)),
          runs('cat notes.md', billed(35_000)),
          says('Done.', billed(36_000, 35_000)),
        ],
        { compaction: [compacts(250_000)] },
      ),
  },
  {
    ...HEALTHY,
    name: 'cold-first-turn',
    story: 'A large first prompt has nothing cached.',
    scenario: () => story([runs('ls', billed(60_000)), says('Done.', billed(61_000, 60_000))]),
  },
  {
    ...HEALTHY,
    name: 'no-cache-reported',
    story: 'A server never reports cached tokens.',
    scenario: () =>
      story([runs('ls', billed(60_000)), runs('pwd', billed(61_000)), says('Done.', billed(62_000))]),
  },
];
