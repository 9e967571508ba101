import type { Fact } from '../../model/fact.ts';
import { finding } from '../../model/finding.ts';
import { formatDuration, plural } from '../../model/format.ts';
import { isWork, type TurnError } from '../../model/turn.ts';
import type { Detector } from '../detector.ts';

interface Attempts {
  count: number;
  lost_ms: number;
  /** When the last one failed, and how. */
  at: number;
  reason: string;
}

interface State {
  /** Those since a WebSocket last worked. */
  failing: Attempts | null;
  /** Those that ended in a fallback, with the turn that HTTP then carried. */
  fallen: (Attempts & { turn_id: number }) | null;
}

export const transportFallback: Detector<State> = {
  initial: { failing: null, fallen: null },

  step(state, fact, { retry_wait }) {
    const { failing, fallen } = state;
    // A longer pause is the user's, and not Codex backing off.
    const pauseBefore = (start: number): number =>
      failing && start - failing.at < retry_wait ? Math.max(0, start - failing.at) : 0;

    const attempt = failedAttempt(fact);
    if (attempt) {
      const lost_ms = (failing?.lost_ms ?? 0) + pauseBefore(fact.at - attempt.ms) + attempt.ms;
      const count = (failing?.count ?? 0) + 1;
      return { fallen, failing: { count, lost_ms, at: fact.at, reason: attempt.reason } };
    }

    if (!failing) return state;
    if (fact.type === 'run_ended') return { fallen, failing: null };
    if (fact.type !== 'turn_ended' || fact.turn.status !== 'completed' || !isWork(fact.turn)) return state;
    if (fact.turn.transport !== 'sse') return { fallen, failing: null };
    return {
      failing: null,
      fallen: {
        count: (fallen?.count ?? 0) + failing.count,
        lost_ms: (fallen?.lost_ms ?? 0) + failing.lost_ms + pauseBefore(fact.turn.started_at),
        at: fact.at,
        reason: failing.reason,
        turn_id: fact.turn.id,
      },
    };
  },

  findings({ fallen }) {
    if (!fallen) return [];
    const { count, lost_ms, at, reason, turn_id } = fallen;
    return [
      finding('transport_fallback', {
        severity: 'careful',
        active: false,
        at,
        summary: `${plural(count, 'WebSocket attempt')} failed (${reason}) before Codex fell back to HTTP, which worked. That cost ${formatDuration(lost_ms)}.`,
        evidence: { turn_id, attempts: count, reason, lost_ms },
      }),
    ];
  },
};

function failedAttempt(fact: Fact): { ms: number; reason: string } | null {
  // A 426 is how a server asks for HTTP, and Codex obliges at once.
  if (fact.type === 'upgrade_failed' && isWork(fact) && fact.error.http_status !== 426)
    return { ms: fact.duration_ms, reason: reasonOf(fact.error) };
  if (fact.type !== 'turn_ended') return null;

  const { transport, error, duration_ms } = fact.turn;
  const hasFailed = transport === 'websocket' && isWork(fact.turn) && error?.cause;
  return hasFailed ? { ms: duration_ms ?? 0, reason: reasonOf(error) } : null;
}

function reasonOf({ http_status, code, cause }: TurnError): string {
  return http_status ? `HTTP ${http_status}` : (code ?? cause ?? 'no answer');
}
