import { costOf, costsOf, costsOfUsage, type Prices } from '../model/prices.ts';

import { NO_TOTALS, usageOf } from '../model/usage.ts';
import type { Database } from '../store/database.ts';
import { amendTurn, turnsOfSession } from '../store/facts.ts';
import { countImported, intakesOf, updateIntake } from '../store/imports.ts';
import { unpricedSessions } from '../store/totals.ts';

const ANY_USAGE = usageOf({ input: 1, output: 1 });

/** Prices the stored turns whose model had no price then and has one now. A price once given stands. */
export function priceUnpriced(database: Database, prices: Prices): void {
  const priceable = unpricedSessions(database).filter(
    ({ model }) => costOf(ANY_USAGE, model, prices) !== null,
  );
  for (const id of new Set(priceable.map(({ session_id }) => session_id)))
    database.write(() => priceSession(database, id, prices));
}

function priceSession(database: Database, sessionId: string, prices: Prices): void {
  for (const turn of turnsOfSession(database, sessionId)) {
    const costs = turn.cost_usd === null && turn.status !== 'in_flight' ? costsOf(turn, prices) : null;
    if (costs && costs.cost_usd !== null) amendTurn(database, turn, { ...turn, ...costs });
  }

  for (const intake of intakesOf(database, sessionId)) {
    const unpriced = intake.briefs.filter(({ cost_usd }) => cost_usd === null);
    for (const brief of unpriced) Object.assign(brief, costsOfUsage(brief.usage, brief.model, prices));
    const priced = unpriced.filter(({ cost_usd }) => cost_usd !== null);
    countImported(database, sessionId, priced, ({ cost_usd }) => ({
      ...NO_TOTALS,
      cost_usd,
      unpriced_turns: -1,
    }));
    updateIntake(database, intake);
  }
}
