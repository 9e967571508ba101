import { groupBy, sumOf } from '../model/lists.ts';
import { awaitedCall, type ToolResult, toolLabel, workingCalls } from '../model/tool.ts';
import { contextFill, isCounted, type Turn, totalsOf } from '../model/turn.ts';
import { addTotals, NO_TOTALS } from '../model/usage.ts';
import type { PurposeShare, Share, ThreadShare, ToolShare, ToolSpan } from './postmortem.ts';

/** The most tokens first. */
export function byPurpose(turns: Turn[]): PurposeShare[] {
  return [...groupBy(turns, ({ purpose }) => purpose)]
    .map(([purpose, group]) => ({ purpose, ...shareOf(group) }))
    .sort(byTokens);
}

/** In the order in which the threads began. */
export function byThread(turns: Turn[]): ThreadShare[] {
  const counts = new Map<string, number>();
  return [...groupBy(turns, ({ thread_id }) => thread_id)].map(([thread_id, group]) => {
    const [first] = group;
    const role = roleOf(first);
    const number = (counts.get(role) ?? 0) + 1;
    counts.set(role, number);
    const peak = group.reduce((highest, turn) => Math.max(highest, contextFill(turn) ?? 0), 0);

    return {
      thread_id,
      name: role === 'main' && number === 1 ? role : `${role} ${number}`,
      parent_thread_id: first.parent_thread_id,
      depth: first.depth,
      peak_context_ratio: peak > 0 ? Math.round(peak * 1000) / 1000 : null,
      ...shareOf(group),
    };
  });
}

/** The most tokens first. */
export function byTool(turns: Turn[], spans: ToolSpan[], results: ToolResult[]): ToolShare[] {
  const turnsOf = groupBy(turns.filter(isCounted), chargedTool);
  const callsOf = groupBy(
    turns.flatMap(({ tool_calls }) => workingCalls(tool_calls)),
    (call): string | null => toolLabel(call),
  );
  const resultsOf = groupBy(results, (result): string | null => toolLabel(result));
  const spansOf = groupBy(spans, ({ tool }): string | null => tool);

  return [...new Set([...turnsOf.keys(), ...callsOf.keys(), ...resultsOf.keys()])]
    .map((tool) => {
      const ownResults: ToolResult[] = resultsOf.get(tool) ?? [];
      return {
        tool,
        calls: callsOf.get(tool)?.length ?? 0,
        results: ownResults.length,
        failures: ownResults.filter(({ failed }) => failed).length,
        output_bytes: sumOf(ownResults, ({ output_bytes }) => output_bytes),
        tool_ms: sumOf(spansOf.get(tool) ?? [], ({ started_at, ended_at }) => ended_at - started_at),
        ...shareOf(turnsOf.get(tool) ?? []),
      };
    })
    .sort(byTokens);
}

function chargedTool({ tool_calls }: Turn): string | null {
  const call = awaitedCall(tool_calls) ?? tool_calls[0];
  return call ? toolLabel(call) : null;
}

function roleOf({ purpose, depth }: Turn): string {
  if (purpose === 'review' || purpose === 'background') return purpose;
  return depth > 0 || purpose === 'subagent' ? 'agent' : 'main';
}

function shareOf(turns: Turn[]): Share {
  return {
    totals: turns.reduce((sum, turn) => addTotals(sum, totalsOf(turn)), NO_TOTALS),
    model_ms: sumOf(turns, ({ duration_ms }) => duration_ms ?? 0),
  };
}

function byTokens(left: Share, right: Share): number {
  return right.totals.total_tokens - left.totals.total_tokens;
}
