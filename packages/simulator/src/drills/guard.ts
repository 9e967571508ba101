import { runs, spawnsAgent } from '../reply.ts';
import { story } from '../story.ts';
import type { Drill } from './drill.ts';

const keepsBusy = () => runs('date +%N');

export const GUARD_DRILLS: Drill[] = [
  {
    name: 'budget-exceeded',
    story: 'An agent and its subagent would go on for ever; the run has a budget of 150,000 tokens.',
    scenario: () => story([spawnsAgent('helper'), keepsBusy], { subagent: [keepsBusy] }),
    runFlags: ['--max-tokens', '150k'],
    expected: { cause: 'budget_exceeded', severity: 'blocked', active: true },
    exitCode: 12,
    state: 'blocked',
  },
];
