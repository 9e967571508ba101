import { inert } from '@blackbox/core/model/inert';
import { groupBy } from '@blackbox/core/model/lists';
import type { Turn } from '@blackbox/core/model/turn';
import { wentWrong } from '@blackbox/core/postmortem/history';
import type { ThreadShare } from '@blackbox/core/postmortem/postmortem';
import { intervalOf } from '@blackbox/core/postmortem/time';
import type { IconName } from '../../parts/icon.tsx';
import type { Look } from '../../parts/legend.tsx';
import { type FlightRecord, turnById } from '../record.ts';
import type { Span } from './zoom.ts';

export interface BarLook extends Look {
  height: number;
}

export interface SignLook extends Look {
  icon: IconName;
}

/** In drawing order. Each differs from the others in height or pattern, as well as in colour. */
export const BARS = {
  tool: { label: 'Tool', color: 'sand', height: 5 },
  waiting: { label: 'Waiting', color: 'slate', hatched: true, height: 14 },
  streaming: { label: 'Streaming', color: 'blue', height: 14 },
  imported: { label: 'Imported turn', color: 'rose', height: 17 },
  poll: { label: 'Polling', color: 'teal', height: 9 },
  compaction: { label: 'Compaction', color: 'violet', height: 21 },
} satisfies Record<string, BarLook>;

/** Drawn above the turn. */
export const SIGNS = {
  failed: { label: 'Failed', color: 'stop', icon: 'close' },
  retry: { label: 'Retry', color: 'ink', icon: 'retry' },
} satisfies Record<string, SignLook>;

export type Kind = keyof typeof BARS | keyof typeof SIGNS;

/** `to` is infinite while it goes on. */
export interface Mark extends Span {
  kind: Kind;
  turn: Turn;
  tool?: string;
}

export interface Lane {
  thread: ThreadShare;
  turns: Turn[];
  /** Each list is in order of time. */
  marks: Map<Kind, Mark[]>;
}

/** A turn in flight reports its progress once a second, so a shorter silence may be none. */
const SILENCE_MS = 2000;

export function lanesOf(record: FlightRecord): Lane[] {
  const { report, start } = record;
  const turnsOf = groupBy(record.turns, ({ thread_id }) => thread_id);
  const spansOf = groupBy(report.tool_spans, ({ thread_id }) => thread_id);

  return report.by_thread.map((thread) => {
    const turns: Turn[] = turnsOf.get(thread.thread_id) ?? [];
    const marks = turns.flatMap((turn) => marksOf(turn, record));
    for (const { turn_id, tool, started_at, ended_at } of spansOf.get(thread.thread_id) ?? []) {
      const turn = turnById(record, turn_id);
      const to = report.live && ended_at === report.ended_at ? Infinity : ended_at - start;
      if (turn) marks.push({ kind: 'tool', turn, tool: inert(tool), from: started_at - start, to });
    }
    return { thread, turns, marks: groupBy(marks, ({ kind }) => kind) };
  });
}

export function spanOf(turn: Turn, { start }: FlightRecord): Span {
  const [from, to] = intervalOf(turn, Infinity);
  return { from: from - start, to: to - start };
}

/** The bar nearest to `time`, no farther than `reach`. A turn wins over a tool. */
export function markAt({ marks }: Lane, time: number, reach: number): Mark | undefined {
  let nearest: Mark | undefined;
  let least = reach;
  for (const kind of Object.keys(BARS) as Kind[]) {
    for (const mark of marks.get(kind) ?? []) {
      const distance = Math.max(0, mark.from - time, time - mark.to) + (kind === 'tool' ? reach / 2 : 0);
      if (distance <= least) [nearest, least] = [mark, distance];
    }
  }
  return nearest;
}

function marksOf(turn: Turn, record: FlightRecord): Mark[] {
  const whole = spanOf(turn, record);
  const marks = stagesOf(turn, whole, record).map(([kind, from, to]): Mark => ({ kind, turn, from, to }));
  if (wentWrong(turn)) marks.push({ kind: 'failed', turn, ...whole });
  if (turn.retry_of !== null) marks.push({ kind: 'retry', turn, ...whole });
  return marks;
}

function stagesOf(turn: Turn, { from, to }: Span, { start, report }: FlightRecord): [Kind, number, number][] {
  if (turn.purpose === 'compaction' || turn.purpose === 'poll') return [[turn.purpose, from, to]];
  if (turn.first_event_ms === null) return [[turn.transport === null ? 'imported' : 'waiting', from, to]];

  const firstEvent = from + turn.first_event_ms;
  const lastProgress = Math.max(firstEvent, turn.progress_at - start);
  const isSilent =
    turn.status !== 'completed' && Math.min(to, report.time.total_ms) - lastProgress > SILENCE_MS;
  const stages: [Kind, number, number][] = [
    ['waiting', from, firstEvent],
    ['streaming', firstEvent, isSilent ? lastProgress : to],
  ];
  return isSilent ? [...stages, ['waiting', lastProgress, to]] : stages;
}
