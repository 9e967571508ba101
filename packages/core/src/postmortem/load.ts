import { dirname } from 'node:path';
import { homeAt } from '../home/paths.ts';
import type { Fact } from '../model/fact.ts';
import type { Receipt } from '../model/run.ts';
import type { Database } from '../store/database.ts';
import { factsOf } from '../store/facts.ts';
import { quotaSpentBeside } from '../store/quota.ts';
import { loadRun } from '../store/runs.ts';
import { loadSession } from '../store/sessions.ts';
import { buildPostmortem } from './build.ts';
import { withCaptures } from './captured.ts';
import type { Postmortem } from './postmortem.ts';

/** `justEnded` is a receipt in hand, which stands even where the store lacks it or the run had no session. */
export function loadPostmortem(
  database: Database,
  sessionId: string | null,
  now: number,
  justEnded?: Receipt,
): Postmortem {
  const records = database.read(() => {
    const session = sessionId === null ? null : loadSession(database, sessionId);
    const facts = session ? factsOf(database, session.id) : [];
    const stored = receiptsOf(database, facts).filter(({ run_id }) => run_id !== justEnded?.run_id);
    const hasQuota = facts.some((fact) => 'turn' in fact && fact.turn.quota.length > 0);
    return {
      session,
      facts,
      runs: justEnded ? [...stored, justEnded] : stored,
      spentElsewhere: session && hasQuota ? quotaSpentBeside(database, session.id) : [],
    };
  });
  return withCaptures(buildPostmortem(records, now), homeAt(dirname(database.path)).captures);
}

function receiptsOf(database: Database, facts: Fact[]): Receipt[] {
  const ids = new Set(facts.flatMap((fact) => (fact.type === 'run_joined' ? fact.run_id : [])));
  return [...ids].flatMap((id) => loadRun(database, id)?.receipt ?? []);
}
