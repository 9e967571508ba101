// What the report's charts and the dashboard's both plot.

import { sumOf } from '../model/lists.ts';
import { contextFill, isWork, type Turn } from '../model/turn.ts';
import type { Usage } from '../model/usage.ts';
import type { Postmortem } from './postmortem.ts';

interface ContextSizes {
  /** Those that tell a size. */
  turns: Turn[];
  /** Whether sizes are parts of a window. Where no window is known, they are tokens. */
  hasWindow: boolean;
  sizeOf(turn: Turn): number;
}

export function contextSizes(report: Postmortem): ContextSizes {
  const measured = report.turns.filter((turn) => isWork(turn) && turn.usage !== null);
  const hasWindow = measured.some((turn) => contextFill(turn) !== null);
  const sizeOf = (turn: Turn): number => (hasWindow ? contextFill(turn) : turn.usage?.total_tokens) ?? 0;
  return { turns: measured.filter((turn) => sizeOf(turn) > 0), hasWindow, sizeOf };
}

/** Over the turns whose usage is known. */
export function meanOf(turns: Turn[], countIn: (usage: Usage) => number): number {
  const usages = turns.map(({ usage }) => usage).filter((usage) => usage !== null);
  return sumOf(usages, countIn) / (usages.length || 1);
}
