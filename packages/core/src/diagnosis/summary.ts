import type { Decision } from '../model/decision.ts';
import type { Verdict } from '../model/run.ts';
import type { Session } from '../store/sessions.ts';
import { decide, hasExited } from './decide.ts';

/** A session as lists show it. */
export interface SessionSummary extends Omit<Decision, 'schema' | 'findings' | 'session_id'> {
  session_id: string;
  project: string | null;
  model: string | null;
  /** ISO 8601. */
  started_at: string;
  last_active_at: string;
  live: boolean;
  /** Whether it has turns that are known only from Codex's files. */
  imported: boolean;
  /** Of its last run, once that has ended. */
  verdict: Verdict | null;
}

export function summarize(session: Session, now: number): SessionSummary {
  const { schema: _schema, findings: _findings, ...decision } = decide(session, now);
  const { activity } = session.diagnosis;
  return {
    ...decision,
    session_id: session.id,
    project: session.project,
    model: activity.model,
    started_at: new Date(session.startedAt).toISOString(),
    last_active_at: new Date(activity.last_at).toISOString(),
    live: !hasExited(session, now),
    imported: session.imported ?? false,
    verdict: activity.run?.ended?.verdict ?? null,
  };
}
