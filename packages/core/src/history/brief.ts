import { type Costs, costsOfUsage, type Prices } from '../model/prices.ts';
import type { FileTurn } from '../rollout/file-turns.ts';

/** What an import keeps of a turn at once: enough for the totals, and to list it when its file is gone. */
export type Brief = Pick<FileTurn, 'at' | 'response_id' | 'model' | 'purpose' | 'usage' | 'error'> & Costs;

export function briefOf(turn: FileTurn, prices: Prices): Brief {
  const { at, response_id, model, purpose, usage, error } = turn;
  const { cost_usd, cached_cost_usd } = costsOfUsage(usage, model, prices);
  return { at, response_id, model, purpose, usage, error, cost_usd, cached_cost_usd };
}

/** Names a turn within its thread, in whichever copy of the file. */
export function keyOf({ at, response_id, usage, error }: Brief | FileTurn): string {
  return `${at} ${response_id ?? usage?.total_tokens ?? error?.cause}`;
}
