import type { Cause } from '../model/causes.ts';
import type { Fact } from '../model/fact.ts';
import type { QuotaReading } from '../model/quota.ts';
import type { RunMode, Verdict } from '../model/run.ts';
import { awaitedCall, toolLabel } from '../model/tool.ts';
import { isWork, modelOf, type Turn } from '../model/turn.ts';
import { withoutThread, withThread } from './threads.ts';

export interface RunningTool {
  thread_id: string;
  /** The turn that called it. */
  turn_id: number;
  label: string;
  /** Whether it does nothing but wait, for an agent or a command started earlier. */
  waits: boolean;
  since: number;
}

/** What a session is doing, as far as its facts tell. */
export interface Activity {
  last_at: number;
  has_turns: boolean;
  /** Whether its last turn is known only from Codex's file, which tells nothing of the present. */
  imported: boolean;
  model: string | null;
  /** Of the main thread's last turn. */
  context: { used_tokens: number; window_tokens: number | null };
  /** As last reported. */
  quota: { at: number; readings: QuotaReading[] };
  /** One a thread: called, and not yet followed by a request. */
  running_tools: RunningTool[];
  /** The run that its turns last came through. */
  run: { id: string; mode: RunMode; ended: { verdict: Verdict; cause: Cause | null } | null } | null;
}

export const NO_ACTIVITY: Activity = {
  last_at: 0,
  has_turns: false,
  imported: false,
  model: null,
  context: { used_tokens: 0, window_tokens: null },
  quota: { at: 0, readings: [] },
  running_tools: [],
  run: null,
};

export function stepActivity(before: Activity, fact: Fact): Activity {
  const activity = {
    ...before,
    last_at: Math.max(before.last_at, fact.at),
    running_tools: stepRunningTools(before.running_tools, fact),
  };
  switch (fact.type) {
    case 'turn_started':
      return afterStart(activity, fact.turn);
    case 'turn_ended':
      if (fact.turn.quota.length > 0) activity.quota = { at: fact.at, readings: fact.turn.quota };
      return afterEnd(activity, fact.turn);
    case 'clock_jumped': {
      // A session that was idle has been idle through the sleep too.
      const isIdle = fact.by_ms > 0 && before.running_tools.length === 0;
      return { ...activity, last_at: before.last_at + (isIdle ? 0 : fact.by_ms) };
    }
    case 'run_joined':
      return { ...activity, run: { id: fact.run_id, mode: fact.mode, ended: null } };
    case 'run_ended':
      if (activity.run?.id !== fact.run_id) return activity;
      return {
        ...activity,
        run: { ...activity.run, ended: { verdict: fact.verdict, cause: fact.cause } },
      };
    default:
      return activity;
  }
}

function afterStart(activity: Activity, turn: Turn): Activity {
  if (turn.purpose === 'prewarm') return activity;
  return {
    ...activity,
    has_turns: true,
    imported: turn.transport === null,
    model: isMainThread(turn)
      ? (turn.requested_model ?? activity.model)
      : (activity.model ?? turn.requested_model),
    run: turn.run_id === null ? null : activity.run,
  };
}

function afterEnd(activity: Activity, turn: Turn): Activity {
  if (turn.status !== 'completed') return activity;
  // What a compaction leaves is its summary, until the next turn tells more exactly.
  if (turn.purpose === 'compaction' && turn.depth === 0) {
    return { ...activity, context: { ...activity.context, used_tokens: turn.usage?.output_tokens ?? 0 } };
  }
  if (!isMainThread(turn)) return activity;
  return {
    ...activity,
    model: modelOf(turn) ?? activity.model,
    context: turn.usage
      ? { used_tokens: turn.usage.total_tokens, window_tokens: turn.context_window }
      : activity.context,
  };
}

export function stepRunningTools(tools: RunningTool[], fact: Fact): RunningTool[] {
  if (fact.type === 'run_joined' || fact.type === 'run_ended') return tools.length > 0 ? [] : tools;
  if (fact.type === 'clock_jumped' && tools.length > 0)
    return tools.map((tool) => ({ ...tool, since: tool.since + fact.by_ms }));
  if (!('turn' in fact) || !isWork(fact.turn)) return tools;
  const { turn } = fact;
  if (fact.type === 'turn_started') return withoutThread(tools, turn.thread_id);

  const call = awaitedCall(turn.tool_calls);
  if (!call || turn.status !== 'completed') return tools;
  return withThread(tools, {
    thread_id: turn.thread_id,
    turn_id: turn.id,
    label: toolLabel(call),
    waits: call.kind === 'wait',
    since: fact.at,
  });
}

function isMainThread(turn: Turn): boolean {
  return turn.depth === 0 && (turn.purpose === 'user' || turn.purpose === 'poll');
}
