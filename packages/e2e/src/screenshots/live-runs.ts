import { type Beat, lifelike, plan } from '@blackbox/simulator/drills/lifelike';
import { compacts } from '@blackbox/simulator/drills/props';
import {
  addsFile,
  cutsStream,
  runs,
  says,
  spawnsAgent,
  stalls,
  waitsForAgent,
} from '@blackbox/simulator/reply';
import { type Scenario, story } from '@blackbox/simulator/story';

export interface LiveRun {
  project: string;
  model: string;
  flags: string[];
  scenario(): Scenario;
}

const onPlan = plan();
const TESTS = runs('node -e "setTimeout(() => {}, 2200)"');
const SEARCH = runs('grep -r invoice . ; sleep 0.9');
const GOES_QUIET = says('The refunds', {
  ending: { type: 'stalled', at: 'mid_stream' },
  latencyMs: 400,
  deltas: 40,
  deltaPauseMs: 20,
});

/** Subagents, a dropped connection and a compaction, and then a turn that goes quiet. */
export const EVENTFUL: LiveRun = {
  project: 'payments',
  model: 'gpt-6-sol',
  flags: ['--max-cost', '5'],
  scenario() {
    const before = lifelike(16_400, [
      [SEARCH, 640, 31_200],
      [spawnsAgent('refunds'), 820, 60],
      [spawnsAgent('webhooks'), 410, 60],
      [SEARCH, 930, 44_800],
      [waitsForAgent(), 120, 38_500],
      [addsFile('refunds.mjs', 'export const refund = () => true;'), 2_100, 52_000],
      [TESTS, 480, 58_000],
      [SEARCH, 760, 9_000],
    ]);
    const after = lifelike(18_900, [
      [addsFile('webhooks.mjs', 'export const verify = () => true;'), 1_700, 14_300],
      [TESTS, 350, 21_000],
    ]);
    const review: Beat[] = [
      [SEARCH, 540, 28_000],
      [TESTS, 900, 36_000],
      [says('My part has one defect.'), 1_500],
    ];
    const cut = cutsStream('reset', { latencyMs: 400, thinkMs: 900 });
    return story([...onPlan(before).toSpliced(5, 0, cut), ...onPlan(after), GOES_QUIET], {
      subagent: onPlan(lifelike(14_100, review)),
      compaction: onPlan(lifelike(249_000, [[compacts(249_000), 2_400]])),
    });
  },
};

/** Healthy, and waiting for a long command. */
export const BUSY: LiveRun = {
  project: 'storefront',
  model: 'gpt-5.5',
  flags: ['--max-tokens', '500k'],
  scenario: () =>
    story(
      onPlan(
        lifelike(15_200, [
          [SEARCH, 310, 22_400],
          [addsFile('cart.mjs', 'export const cart = [];'), 1_240, 18_900],
          [runs('node -e "setTimeout(() => {}, 300000)"'), 140, 900],
        ]),
      ).concat(stalls('before_first_event')),
    ),
};
