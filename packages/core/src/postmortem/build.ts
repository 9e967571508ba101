import { decide, hasExited } from '../diagnosis/decide.ts';
import { findingsOf, type SessionSnapshot } from '../diagnosis/diagnosis.ts';
import type { Fact } from '../model/fact.ts';
import type { Receipt } from '../model/run.ts';
import { NO_TOTALS } from '../model/usage.ts';
import { byPurpose, byThread, byTool } from './breakdowns.ts';
import { continuePrompt } from './continue-prompt.ts';
import { outcomeOf } from './outcome.ts';
import type { Postmortem } from './postmortem.ts';
import { quotaMoves, type Spend } from './quota.ts';
import { lossesOf, timeSpent, toolSpans } from './time.ts';

export interface Records {
  /** `null` for a run that made no request. */
  session: (SessionSnapshot & { project: string | null; imported?: boolean }) | null;
  facts: Fact[];
  /** Oldest first. */
  runs: Receipt[];
  /** What other recorded sessions took from a quota meanwhile. */
  spentElsewhere: Spend[];
}

export function buildPostmortem({ session, facts, runs, spentElsewhere }: Records, now: number): Postmortem {
  const live = session !== null && !hasExited(session, now);
  const [judged, asOf] = session && !live ? atExit(session) : [session, now];
  const lastRun = session
    ? runs.find(({ run_id }) => run_id === session.diagnosis.activity.run?.id)
    : runs.at(-1);
  const findings = judged ? findingsOf(judged, asOf) : (lastRun?.findings ?? []);
  const outcome = outcomeOf(decide(judged, asOf), findings, lastRun ?? null);

  const turns = facts.flatMap((fact) => (fact.type === 'turn_started' ? fact.turn : []));
  const work = turns.filter(({ purpose }) => purpose !== 'prewarm');
  const results = facts.flatMap((fact) =>
    fact.type === 'tool_result' ? { at: fact.at, ...fact.result } : [],
  );
  const { start, end } = extentOf(facts, runs, live ? now : null);
  const spans = toolSpans(facts, end ?? 0);

  return {
    schema: 1,
    session_id: session?.id ?? null,
    outcome,
    decision: decide(session, now),
    project: session?.project ?? lastRun?.project ?? null,
    model: session?.diagnosis.activity.model ?? null,
    live,
    imported: session?.imported ?? false,
    started_at: start,
    ended_at: end,
    totals: session?.totals ?? NO_TOTALS,
    time: timeSpent(work, spans, start ?? 0, end ?? 0),
    lost: lossesOf(work, findings),
    by_purpose: byPurpose(work),
    by_thread: byThread(work),
    by_tool: byTool(work, spans, results),
    quota: quotaMoves(turns, spentElsewhere),
    findings,
    continue_prompt: work.length > 0 ? continuePrompt(outcome, findings, results) : null,
    runs,
    turns,
    tool_spans: spans,
    tool_results: results,
  };
}

/**
 * A session that has exited is judged as it stood then, so that its report reads the same on any later day.
 * What has been spent today is no part of that.
 */
function atExit(session: SessionSnapshot): [SessionSnapshot, number] {
  const { diagnosis, thresholds, standing } = session;
  const { last_at, run } = diagnosis.activity;
  const withoutToday = standing && { ...standing, policy: { ...standing.policy, day: undefined } };
  return [{ ...session, standing: withoutToday }, last_at + (run ? 0 : thresholds.session_idle)];
}

function extentOf(
  facts: Fact[],
  runs: Receipt[],
  liveAt: number | null,
): { start: number | null; end: number | null } {
  const times = facts.map(({ at }) => at);
  for (const { started_at, timings } of runs)
    times.push(Date.parse(started_at), Date.parse(started_at) + timings.total_ms);
  if (liveAt !== null) times.push(liveAt);

  if (times.length === 0) return { start: null, end: null };
  return {
    start: times.reduce((earliest, time) => Math.min(earliest, time)),
    end: times.reduce((latest, time) => Math.max(latest, time)),
  };
}
