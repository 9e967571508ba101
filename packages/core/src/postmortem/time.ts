import type { Cause } from '../model/causes.ts';
import type { Fact } from '../model/fact.ts';
import type { Finding } from '../model/finding.ts';
import { awaitedCall, toolLabel } from '../model/tool.ts';
import { endOf, type Turn } from '../model/turn.ts';
import type { CauseLoss, Losses, TimeSpent, ToolSpan } from './postmortem.ts';

type Interval = [from: number, to: number];

const LOSS_FIELDS = ['lost_ms', 'extra_tokens', 'extra_cost_usd'] as const;

/** A call that no request followed lasts until its run ends, else until `end`. */
export function toolSpans(facts: Fact[], end: number): ToolSpan[] {
  const spans: ToolSpan[] = [];
  const open = new Map<string, ToolSpan>();
  const close = (thread: string, at: number): void => {
    const span = open.get(thread);
    if (span) span.ended_at = Math.max(span.started_at, at);
    open.delete(thread);
  };

  for (const fact of facts) {
    if (fact.type === 'run_ended') for (const thread of open.keys()) close(thread, fact.at);
    if (!('turn' in fact) || fact.turn.purpose === 'prewarm') continue;

    const { id: turn_id, thread_id, status, tool_calls } = fact.turn;
    if (fact.type === 'turn_started') close(thread_id, fact.at);
    const call = fact.type === 'turn_ended' && status === 'completed' ? awaitedCall(tool_calls) : undefined;
    if (!call) continue;
    const span = { thread_id, turn_id, tool: toolLabel(call), started_at: fact.at, ended_at: end };
    spans.push(span);
    open.set(thread_id, span);
  }
  return spans;
}

export function timeSpent(turns: Turn[], spans: ToolSpan[], start: number, end: number): TimeSpent {
  const ofTurns = turns.map((turn) => intervalOf(turn, end));
  const ofTools = spans.map(({ started_at, ended_at }): Interval => [started_at, ended_at]);
  const model = covered(ofTurns);
  const busy = covered([...ofTurns, ...ofTools]);
  return { total_ms: end - start, model_ms: model, tool_ms: busy - model, other_ms: end - start - busy };
}

/** A turn in flight has lasted until `end`. */
export function intervalOf(turn: Turn, end: number): Interval {
  return [turn.started_at, turn.status === 'in_flight' ? end : endOf(turn)];
}

export function lossesOf(turns: Turn[], findings: Finding[]): Losses {
  const starts = new Map(turns.map(({ id, started_at }) => [id, started_at]));
  const delays = turns.flatMap(({ retry_of, started_at }) =>
    retry_of === null ? [] : Math.max(0, started_at - (starts.get(retry_of) ?? started_at)),
  );
  const by_cause = lossesByCause(findings);
  return {
    retries: delays.length,
    retry_ms: delays.reduce((sum, delay) => sum + delay, 0),
    stall_ms: by_cause.find(({ cause }) => cause === 'stream_stalled')?.lost_ms ?? 0,
    by_cause,
  };
}

export function lossesByCause(findings: Finding[]): CauseLoss[] {
  const losses = new Map<Cause, CauseLoss>();
  for (const { cause, evidence } of findings) {
    const loss = losses.get(cause) ?? { cause, lost_ms: null, extra_tokens: null, extra_cost_usd: null };
    for (const field of LOSS_FIELDS) {
      const amount = evidence[field];
      if (typeof amount !== 'number' || amount <= 0) continue;
      loss[field] = (loss[field] ?? 0) + amount;
      losses.set(cause, loss);
    }
  }
  return [...losses.values()];
}

/** The length of the intervals' union. */
function covered(intervals: Interval[]): number {
  let length = 0;
  let reached = Number.NEGATIVE_INFINITY;
  for (const [from, to] of intervals.toSorted(([left], [right]) => left - right)) {
    length += Math.max(0, to - Math.max(from, reached));
    reached = Math.max(reached, to);
  }
  return length;
}
