import type { ContextUse, Decision } from '../model/decision.ts';
import type { Finding } from '../model/finding.ts';
import { formatDuration } from '../model/format.ts';
import type { Doing } from '../model/phase.ts';
import { isWork } from '../model/turn.ts';
import { NO_TOTALS } from '../model/usage.ts';
import { findingsOf, type SessionSnapshot } from './diagnosis.ts';

type Judgement = Pick<Decision, 'state' | 'cause' | 'reason' | 'next_action' | 'until'>;

const DOING_NOTHING: Doing = { phase: null, phase_seconds: null, tool: null };
const NO_CAUSE = { cause: null, until: null };
const WATCHING: Judgement = {
  ...NO_CAUSE,
  state: 'watching',
  reason: 'No turn has been recorded yet.',
  next_action: 'Start Codex with `blackbox run codex`.',
};

/** The one state of a session now. Every surface calls this, so a stall shows with no new fact. */
export function decide(
  session: SessionSnapshot | null,
  now: number,
  allFindings: Finding[] = session ? findingsOf(session, now) : [],
): Decision {
  const findings = allFindings.filter(({ active }) => active);
  const { used_tokens = 0, window_tokens = null } = session?.diagnosis.activity.context ?? {};
  const { state, ...why } = session ? judge(session, findings, now) : WATCHING;

  return {
    schema: 1,
    state,
    session_id: session?.id ?? null,
    ...why,
    ...(session && !hasExited(session, now) ? doing(session, now) : DOING_NOTHING),
    findings,
    totals: session?.totals ?? NO_TOTALS,
    context: contextUse(used_tokens, window_tokens),
  };
}

/** Its run is over or, where it has none, it was imported or has been idle for long. */
export function hasExited(
  { diagnosis: { activity }, inFlight, thresholds }: SessionSnapshot,
  now: number,
): boolean {
  if (activity.run) return activity.run.ended !== null;
  if (activity.imported) return true;
  return inFlight.length === 0 && now - activity.last_at >= thresholds.session_idle;
}

export function contextUse(used: number, window: number | null): ContextUse {
  const ratio = window ? Math.round((used / window) * 1000) / 1000 : null;
  return { used_tokens: used, window_tokens: window, ratio };
}

function judge(session: SessionSnapshot, [worst]: Finding[], now: number): Judgement {
  const { activity } = session.diagnosis;
  const exited = hasExited(session, now);

  if (worst && worst.severity !== 'info' && !(exited && worst.severity === 'careful')) {
    const { severity: state, cause, summary: reason, next_action, until = null } = worst;
    return { state, cause, reason, next_action, until };
  }
  if (exited) {
    const verdict = activity.run?.ended?.verdict;
    const idle = activity.imported
      ? "Imported from Codex's session files."
      : `Idle for over ${formatDuration(session.thresholds.session_idle)}.`;
    const reason = verdict ? `The run ended: ${verdict}.` : idle;
    return { ...NO_CAUSE, state: 'ended', reason, next_action: 'Review the work.' };
  }
  if (!activity.has_turns) return { ...WATCHING, next_action: 'Send Codex a prompt.' };
  return { ...NO_CAUSE, state: 'healthy', reason: 'Nothing needs attention.', next_action: 'Continue.' };
}

function doing({ diagnosis: { activity }, inFlight }: SessionSnapshot, now: number): Doing {
  const secondsSince = (time: number): number => Math.max(0, Math.round((now - time) / 100) / 10);

  const [quietest] = inFlight.filter(isWork).sort((left, right) => left.progress_at - right.progress_at);
  if (quietest) {
    const phase = quietest.first_event_ms === null ? 'awaiting_response' : 'streaming';
    return { phase, phase_seconds: secondsSince(quietest.progress_at), tool: null };
  }

  const tool = activity.running_tools.find(({ waits }) => !waits) ?? activity.running_tools[0];
  if (tool) return { phase: 'running_tool', phase_seconds: secondsSince(tool.since), tool: tool.label };
  return { phase: 'idle', phase_seconds: secondsSince(activity.last_at), tool: null };
}
