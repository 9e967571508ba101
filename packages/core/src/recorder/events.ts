import { contextUse, decide, hasExited } from '../diagnosis/decide.ts';
import { findingsOf } from '../diagnosis/diagnosis.ts';
import type { Cause } from '../model/causes.ts';
import type { Decision } from '../model/decision.ts';
import type { EventBody } from '../model/event.ts';
import type { Fact } from '../model/fact.ts';
import type { Finding } from '../model/finding.ts';
import { workingCalls } from '../model/tool.ts';
import { isWork, type Turn } from '../model/turn.ts';
import type { Session } from '../store/sessions.ts';

interface News {
  exited: boolean;
  hasChanged: boolean;
  events: EventBody[];
  /** The causes that have just been found, or found again after they had cleared. */
  raised: Cause[];
}

/** Remembers what has been said of a session, so that only changes become events. */
export class Announcer {
  #isLive: boolean;
  #exited: boolean | null = null;
  #decision: string;
  #findings: Map<Cause, Finding>;

  constructor(session: Session) {
    const asOf = session.diagnosis.activity.last_at;
    const findings = findingsOf(session, asOf);
    const { state, cause } = decide(session, asOf, findings);
    this.#isLive = session.visible && !hasExited(session, Date.now());
    this.#decision = `${state} ${cause}`;
    this.#findings = weightiestByCause(findings);
  }

  review(session: Session, ofFact: EventBody[], now: number): News {
    const exited = hasExited(session, now);
    const events: EventBody[] = [];
    const raised: Cause[] = [];

    if (session.visible) {
      if (!this.#isLive && !exited) events.push({ type: 'session_start', project: session.project });
      const findings = findingsOf(session, now);
      events.push(
        ...ofFact,
        ...this.#findingEvents(findings, raised),
        ...this.#decisionEvents(decide(session, now, findings)),
      );
      if (this.#isLive && exited) {
        const { verdict = null, cause = null } = session.diagnosis.activity.run?.ended ?? {};
        events.push({ type: 'session_end', verdict, cause }, { type: 'postmortem_ready' });
      }
      this.#isLive = !exited;
    }

    const hasChanged = events.length > 0 || exited !== this.#exited;
    this.#exited = exited;
    return { exited, hasChanged, events, raised };
  }

  #findingEvents(allFindings: Finding[], raised: Cause[]): EventBody[] {
    const events: EventBody[] = [];
    const findings = weightiestByCause(allFindings);
    for (const finding of findings.values()) {
      const before = this.#findings.get(finding.cause);
      if (before?.active === finding.active && before.severity === finding.severity) continue;
      events.push({ type: 'finding', finding });
      if (!before || (finding.active && !before.active)) raised.push(finding.cause);
    }
    this.#findings = findings;
    return events;
  }

  #decisionEvents({ state, cause, reason, next_action }: Decision): EventBody[] {
    const before = this.#decision;
    this.#decision = `${state} ${cause}`;
    return before === this.#decision ? [] : [{ type: 'decision', state, cause, reason, next_action }];
  }
}

export function eventsOf(fact: Fact): EventBody[] {
  if (fact.type === 'tool_result') {
    const { thread_id, tool, program, exit_code, failed, duration_ms, source } = fact.result;
    return [{ type: 'tool_result', thread_id, tool, program, exit_code, failed, duration_ms, source }];
  }
  if (fact.type === 'action') return [{ type: 'action', ...fact.action }];
  if (!('turn' in fact) || !isWork(fact.turn)) return [];

  const { id: turn_id, thread_id, purpose, requested_model, retry_of } = fact.turn;
  if (fact.type === 'turn_ended') return endEvents(fact.turn);
  return [{ type: 'turn_start', turn_id, thread_id, purpose, requested_model, retry_of }];
}

function endEvents(turn: Turn): EventBody[] {
  const { id: turn_id, thread_id, purpose, status, served_model, usage, cost_usd, duration_ms } = turn;
  const cause = turn.error?.cause ?? null;
  const events: EventBody[] = [
    {
      type: 'turn_summary',
      turn_id,
      thread_id,
      purpose,
      status,
      served_model,
      usage,
      cost_usd,
      duration_ms,
      cause,
    },
  ];

  if (usage)
    events.push({ type: 'context', thread_id, ...contextUse(usage.total_tokens, turn.context_window) });
  if (turn.expected_model && served_model) {
    events.push({ type: 'model_fallback', requested: turn.expected_model, served: served_model });
  }
  for (const { tool, program } of workingCalls(turn.tool_calls)) {
    events.push({ type: 'tool_intent', thread_id, tool, program });
  }
  return events;
}

/** `findings` come weightiest first. */
function weightiestByCause(findings: Finding[]): Map<Cause, Finding> {
  return new Map(findings.toReversed().map((finding) => [finding.cause, finding]));
}
