import type { SessionView } from '@blackbox/core/api/views';
import type { Turn } from '@blackbox/core/model/turn';
import { listedTurns, SHORT_TURN_TABLE, turnNumbers } from '@blackbox/core/postmortem/history';
import { type Outline, outlineOf } from '@blackbox/core/postmortem/outline';

/** A session's postmortem, with what every part of its view looks up. */
export interface FlightRecord {
  report: SessionView;
  outline: Outline;
  receivedAt: number;
  /** The view's times count from here. */
  start: number;
  /** Turn N of the postmortem is at N - 1. */
  turns: Turn[];
  /** By turn id. */
  numbers: Map<number, number>;
  /** By thread id. */
  threadNames: Map<string, string>;
}

export function recordOf(report: SessionView, receivedAt: number): FlightRecord {
  return {
    report,
    outline: outlineOf(report, SHORT_TURN_TABLE),
    receivedAt,
    start: report.started_at ?? 0,
    turns: listedTurns(report),
    numbers: turnNumbers(report),
    threadNames: new Map(report.by_thread.map(({ thread_id, name }) => [thread_id, name])),
  };
}

export function turnById({ turns, numbers }: FlightRecord, id: unknown): Turn | undefined {
  return typeof id === 'number' ? turns[(numbers.get(id) ?? 0) - 1] : undefined;
}
