import { framed } from '../frame.ts';
import { quotaWindows, tokensBy, usageCards } from '../usage-panels.ts';
import { now } from './now.ts';
import { outcomes } from './outcomes.ts';
import { traffic } from './traffic.ts';

const usage = {
  title: 'What did it use?',
  panels: [...usageCards(), tokensBy('model'), tokensBy('kind'), tokensBy('purpose'), quotaWindows()],
};

export const main = framed({
  uid: 'codex-blackbox-main',
  title: 'Codex Blackbox',
  description: 'Whether anything is wrong with Codex now, and why.',
  range: '1h',
  refresh: '10s',
  rows: [now, outcomes, traffic, usage],
});
