import { addsFile, cutsStream, runs, says, spawnsAgent, waitsForAgent } from '../reply.ts';
import { type Scenario, story } from '../story.ts';
import { type Drill, HEALTHY } from './drill.ts';
import { type Beat, lifelike, plan } from './lifelike.ts';
import { compacts } from './props.ts';

const onPlan = plan();
const SUBSCRIBER: Pick<Drill, 'codex'> = { codex: { login: 'chatgpt' } };

const STATUS = runs('git status --short');
const LISTS = runs('ls -R');
const CART_TEST =
  "import { equal } from 'node:assert'; import { total } from './total.mjs'; equal(total([10, 20]), 30);";
const RUNS_CART_TEST = runs('node --test cart/total.test.mjs');
const REVIEWS_A_PART: Beat[] = [
  [LISTS, 143, 7_950],
  [runs('find . -name "*.sql"'), 377, 11_260],
  [STATUS, 268, 3_105],
  [says('My part has one defect.'), 824],
];

/** Ordinary sessions in several projects. The commands and patches are real; the sizes are the script's. */
export const WORKLOAD: Drill[] = [
  {
    ...HEALTHY,
    ...SUBSCRIBER,
    name: 'fix-checkout',
    story: "Codex's default model writes a failing test, and then the code that passes it.",
    project: 'storefront',
    runFlags: ['--expect', 'cart/total.mjs'],
    scenario: () =>
      story(
        onPlan(
          lifelike(14_212, [
            [STATUS, 164, 310],
            [LISTS, 121, 2_870],
            [addsFile('cart/total.test.mjs', CART_TEST), 912, 64],
            [RUNS_CART_TEST, 97, 1_940],
            [runs('grep -rn total cart'), 486, 6_215],
            [runs('cat cart/total.test.mjs'), 203, 9_480],
            [addsFile('cart/total.mjs', 'export const total = ([one, two]) => one + two;'), 1_630, 71],
            [RUNS_CART_TEST, 88, 655],
            [runs('git diff --stat'), 132, 1_120],
            [says('The cart adds up, and a test holds it to that.'), 571],
          ]),
        ),
      ),
  },
  {
    ...HEALTHY,
    ...SUBSCRIBER,
    name: 'review-in-parallel',
    story: 'Three subagents each review a part of the code.',
    project: 'billing-api',
    codexFlags: ['-m', 'gpt-5.6-sol'],
    scenario: () => {
      const steps = lifelike(15_034, [
        [LISTS, 240, 4_410],
        [spawnsAgent('invoices'), 655, 48],
        [spawnsAgent('refunds'), 212, 48],
        [spawnsAgent('webhooks'), 198, 48],
        [waitsForAgent(), 54, 890],
        [runs('sleep 2 && git status --short'), 310, 1_730],
        [addsFile('REVIEW.md', 'Refunds are not idempotent.'), 1_845, 60],
        [says('The review is in REVIEW.md.'), 702],
      ]);
      const parts = Object.entries({ invoices: 1, refunds: 1.7, webhooks: 0.6 }).map(([name, size]) => {
        const beats = REVIEWS_A_PART.map(
          ([reply, writes, reads = 0]): Beat => [reply, Math.round(writes * size), Math.round(reads * size)],
        );
        return [`/root/${name}`, story([], { subagent: onPlan(lifelike(12_388, beats)) })] as const;
      });
      const agents = new Map<unknown, Scenario>(parts);
      const main = story(onPlan(steps));
      return (request) => (agents.get(request.metadata.agent_name) ?? main)(request);
    },
  },
  {
    ...HEALTHY,
    ...SUBSCRIBER,
    name: 'long-migration',
    story: 'A long session fills its context, compacts, and finishes.',
    project: 'billing-api',
    codexFlags: ['-m', 'gpt-5.5'],
    scenario: () => {
      const reads = [18_400, 26_150, 21_730, 31_020, 24_610, 29_880, 27_340, 25_960, 22_470, 900];
      const rounds = reads.map((size, index): Beat => {
        const file = `migrations/${Math.floor(index / 2) + 1}.sql`;
        return index % 2 === 0
          ? [addsFile(file, 'ALTER TABLE invoices ADD currency TEXT;'), 620 + 41 * index, size]
          : [runs(`cat ${file}`), 130 + 17 * index, size];
      });
      const afterwards = lifelike(31_506, [
        [STATUS, 190, 1_240],
        [addsFile('migrations/README.md', 'Run these in order.'), 744, 58],
        [says('All five tables are migrated.'), 460],
      ]);
      return story(onPlan([...lifelike(13_870, rounds), ...afterwards]), {
        compaction: onPlan(lifelike(247_300, [[compacts(247_300), 2_150]], 246_016)),
      });
    },
  },
  {
    name: 'flaky-network',
    story: 'The connection drops once in mid-task, and the retry gets through.',
    project: 'storefront',
    codexFlags: ['-m', 'gpt-5.6-terra'],
    scenario: () => {
      const steps = lifelike(13_561, [
        [LISTS, 152, 3_320],
        [STATUS, 274, 8_045],
        [addsFile('search/index.mjs', 'export const search = () => [];'), 1_410, 66],
        [runs('node --check search/index.mjs'), 91, 240],
        [says('Search has its own module.'), 388],
      ]);
      return story(steps.toSpliced(2, 0, cutsStream('reset', { latencyMs: 260, thinkMs: 1200 })));
    },
    expected: { cause: 'stream_cut', severity: 'careful', active: false },
    exitCode: 0,
    state: 'ended',
  },
  {
    ...HEALTHY,
    name: 'release-notes',
    story: 'A small model writes release notes in a script, and a check confirms them.',
    project: 'docs-site',
    codexFlags: ['-m', 'gpt-6-luna'],
    runFlags: ['--verify', 'test -s CHANGELOG.md'],
    scenario: () =>
      story(
        lifelike(11_947, [
          [STATUS, 86, 5_630],
          [addsFile('CHANGELOG.md', '## 2.4.0'), 1_075, 52],
          [says('The notes for 2.4.0 are written.'), 143],
        ]),
      ),
  },
  {
    ...HEALTHY,
    name: 'local-model',
    story: 'A local model, which has no price, answers a question over HTTP.',
    project: 'docs-site',
    transports: ['sse'],
    codex: { provider: 'custom', settings: 'model_context_window = 65536' },
    codexFlags: ['-m', 'qwen3-coder'],
    scenario: () =>
      story(
        lifelike(8_420, [
          [LISTS, 310, 2_260],
          [runs('find . -name "*.md"'), 452, 5_710],
          [says('No link is broken.'), 1_290],
        ]),
      ),
  },
];
