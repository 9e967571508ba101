import { findingsOf } from '../diagnosis/diagnosis.ts';
import { type SessionSummary, summarize } from '../diagnosis/summary.ts';
import { allowancesOf } from '../guard/allowance.ts';
import type { State } from '../model/decision.ts';
import { isWork } from '../model/turn.ts';
import type { Database } from '../store/database.ts';
import { cursorBeforeLast } from '../store/events.ts';
import { listSessions, loadSession, type Session, unexitedSessionIds } from '../store/sessions.ts';
import { quotaWindows } from '../usage/quota.ts';
import type { LiveSessionView, NowView } from './views.ts';

const RECENT_SESSIONS = 20;
const BY_URGENCY: State[] = ['blocked', 'stop', 'cooldown', 'careful', 'healthy', 'watching', 'ended'];

export function nowView(database: Database, problems: string[], now: number): NowView {
  return database.read(() => ({
    schema: 1,
    now,
    cursor: cursorBeforeLast(database, 0, null),
    live: liveSessions(database, now),
    recent: recentSessions(database, now),
    quota: quotaWindows(database, now),
    problems,
  }));
}

function liveSessions(database: Database, now: number): LiveSessionView[] {
  const urgency = ({ state }: LiveSessionView): number => BY_URGENCY.indexOf(state);
  return unexitedSessionIds(database)
    .flatMap((id) => loadSession(database, id) ?? [])
    .filter(({ visible }) => visible)
    .sort((one, other) => other.startedAt - one.startedAt)
    .map((session) => liveView(session, now))
    .filter(({ live }) => live)
    .sort((one, other) => urgency(one) - urgency(other));
}

function liveView(session: Session, now: number): LiveSessionView {
  const { standing, diagnosis, inFlight } = session;
  return {
    ...summarize(session, now),
    findings: findingsOf(session, now).filter(({ active }) => active),
    budget: standing ? allowancesOf(standing, diagnosis.activity, now) : [],
    turns_in_flight: inFlight.filter(isWork).length,
  };
}

function recentSessions(database: Database, now: number): SessionSummary[] {
  const recent: SessionSummary[] = [];
  for (const session of listSessions(database)) {
    const summary = summarize(session, now);
    if (!summary.live) recent.push(summary);
    if (recent.length === RECENT_SESSIONS) break;
  }
  return recent;
}
