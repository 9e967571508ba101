import { contextUse } from '../../diagnosis/decide.ts';
import type { SessionSnapshot } from '../../diagnosis/diagnosis.ts';
import { letsRun } from '../../model/action.ts';
import { auditEntries } from '../../store/audit.ts';
import type { Database } from '../../store/database.ts';
import type { AuditedDecision } from '../audit/entry.ts';
import type { SessionSoFar } from '../rules/judge.ts';
import type { Uses } from '../rules/ruling.ts';

/** What a session's earlier actions mean for its next. The audit log rebuilds it, so it outlives the recorder. */
export class SessionMemory {
  readonly uses: Uses = new Map();
  /** The asks that the log shows no ending for, by action id. */
  readonly unanswered = new Map<string, AuditedDecision>();
  readonly #changed = new Set<string>();

  constructor(database: Database, sessionId: string | null) {
    const entries = sessionId === null ? [] : auditEntries(database, { sessionId });
    for (const { number, previous, hash, ...decision } of entries) this.note(decision);
  }

  note(decision: AuditedDecision): void {
    const { action_id, outcome, rules, changes, at } = decision;
    if (outcome === 'ask') this.unanswered.set(action_id, decision);
    else this.unanswered.delete(action_id);
    if (!letsRun(outcome)) return;

    for (const path of changes) this.#changed.add(path);
    for (const rule of rules) {
      const times = this.uses.get(rule) ?? [];
      times.push(at);
      this.uses.set(rule, times);
    }
  }

  soFar(session: SessionSnapshot | null): SessionSoFar {
    const { total_tokens = 0, turns = 0, cost_usd = null } = session?.totals ?? {};
    const { used_tokens = 0, window_tokens = null } = session?.diagnosis.activity.context ?? {};
    const { ratio } = contextUse(used_tokens, window_tokens);
    return {
      tokens: total_tokens,
      turns,
      ...(cost_usd !== null && { cost_cents: Math.round(cost_usd * 100) }),
      ...(ratio !== null && { context_percent: Math.round(ratio * 100) }),
      files_changed: this.#changed.size,
    };
  }
}
