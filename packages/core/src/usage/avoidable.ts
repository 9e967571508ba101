import type { Avoidable, AvoidableSpend, UsageRow } from '../api/views.ts';
import { findingsOf } from '../diagnosis/diagnosis.ts';
import { diagnosed } from '../history/diagnosed.ts';
import { CAUSES, type Cause } from '../model/causes.ts';
import type { Finding } from '../model/finding.ts';
import { groupBy, sumOf } from '../model/lists.ts';
import { roundDollars } from '../model/usage.ts';
import { lossesByCause } from '../postmortem/time.ts';
import type { Database } from '../store/database.ts';
import { loadSession } from '../store/sessions.ts';

/** Findings are worked out a session at a time, so only this many of the biggest are looked at. */
export const EXAMINED_SESSIONS = 20;

/** `sessions` come biggest first. Each counts whole, though part of it may lie outside the range. */
export async function avoidableSpend(
  database: Database,
  sessions: UsageRow[],
  now: number,
): Promise<AvoidableSpend> {
  const examined: { id: string; findings: Finding[] }[] = [];
  for (const { key: id } of sessions.slice(0, EXAMINED_SESSIONS)) {
    const session = await diagnosed(database, loadSession(database, id));
    // Of a pruned session only the totals are left.
    if (session?.visible) examined.push({ id, findings: findingsOf(session, now) });
  }
  const losses = examined
    .flatMap(({ id, findings }) => lossesByCause(findings).map((loss) => ({ id, ...loss })))
    .flatMap(({ extra_tokens, ...loss }) => (extra_tokens === null ? [] : { ...loss, extra_tokens }))
    .sort(byExtraTokens);

  const causes = [...groupBy(losses, ({ cause }): Cause => cause)].map(([cause, ofCause]): Avoidable => {
    const costs = ofCause.flatMap(({ extra_cost_usd }) => extra_cost_usd ?? []);
    return {
      cause,
      extra_tokens: sumOf(ofCause, ({ extra_tokens }) => extra_tokens),
      extra_cost_usd: costs.length === 0 ? null : roundDollars(sumOf(costs, (cost) => cost)),
      sessions: ofCause.length,
      unpriced_sessions: ofCause.length - costs.length,
      worst_session_id: ofCause[0].id,
      next_action: CAUSES[cause].fix,
    };
  });
  return { sessions_examined: examined.length, causes: causes.sort(byExtraTokens) };
}

function byExtraTokens(one: { extra_tokens: number }, other: { extra_tokens: number }): number {
  return other.extra_tokens - one.extra_tokens;
}
