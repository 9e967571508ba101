import { formatCount, formatDuration, formatInstant, formatPercent, plural } from '../model/format.ts';
import type { Receipt } from '../model/run.ts';
import { toolLabel, workingCalls } from '../model/tool.ts';
import { contextFill, type Turn } from '../model/turn.ts';
import { isSuccess } from '../runs/verdict.ts';
import type { Postmortem } from './postmortem.ts';
import { type Field, orDash, type Section, tableOf } from './section.ts';

/** How many turns a table keeps from each end of a long session. */
export interface TurnLimit {
  first: number;
  last: number;
}

export const SHORT_TURN_TABLE: TurnLimit = { first: 10, last: 40 };

const MOST_RUNS = 10;

export function historySections(report: Postmortem, limit: TurnLimit): Section[] {
  return [runsSection(report.runs), turnsSection(report, limit)].filter(({ table }) => table?.rows.length);
}

/** The turns that a reader sees and counts from 1: all but prewarms. */
export function listedTurns({ turns }: Postmortem): Turn[] {
  return turns.filter(({ purpose }) => purpose !== 'prewarm');
}

export function turnNumbers(report: Postmortem): Map<number, number> {
  return new Map(listedTurns(report).map(({ id }, index) => [id, index + 1]));
}

export function wentWrong({ status }: Turn): boolean {
  return status !== 'completed' && status !== 'in_flight' && status !== 'cancelled';
}

/** Time since the start, as 4:05 or 1:04:05. */
export function formatOffset(milliseconds: number): string {
  const seconds = Math.floor(milliseconds / 1000);
  const [hours, minutes] = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60];
  const twoDigits = (number: number): string => String(number).padStart(2, '0');
  return `${hours > 0 ? `${hours}:${twoDigits(minutes)}` : minutes}:${twoDigits(seconds % 60)}`;
}

function runsSection(runs: Receipt[]): Section {
  const fields: Field<Receipt>[] = [
    ['Started', ({ started_at }) => formatInstant(Date.parse(started_at))],
    ['Verdict', ({ verdict, cause }) => verdict + (cause ? ` (${cause})` : '')],
    ['Exit', ({ exit_code }) => orDash(exit_code, String), 'right'],
    ['Tokens', ({ totals }) => formatCount(totals.total_tokens), 'right'],
    ['Time', ({ timings }) => formatDuration(timings.total_ms), 'right'],
  ];
  if (runs.some(({ label }) => label)) fields.push(['Label', ({ label }) => label ?? '']);
  return {
    title: 'Runs',
    notes: runs.length > MOST_RUNS ? [`The last ${MOST_RUNS} of ${plural(runs.length, 'run')}.`] : [],
    table: tableOf(fields, runs.slice(-MOST_RUNS), ({ verdict }) => ({ flagged: !isSuccess(verdict) })),
  };
}

function turnsSection(report: Postmortem, { first, last }: TurnLimit): Section {
  const turns = listedTurns(report);
  const numbers = turnNumbers(report);
  const threads = new Map(report.by_thread.map(({ thread_id, name }) => [thread_id, name]));
  const fields: Field<Turn>[] = [
    ['Turn', ({ id }) => String(numbers.get(id)), 'right'],
    ['At', ({ started_at }) => formatOffset(started_at - (report.started_at ?? 0)), 'right'],
    ['Thread', ({ thread_id }) => threads.get(thread_id) ?? ''],
    ['Purpose', ({ purpose }) => purpose],
    ['Input', ({ usage }) => orDash(usage?.input_tokens, formatCount), 'right'],
    ['Cached', ({ usage }) => orDash(usage?.cached_input_tokens, formatCount), 'right'],
    ['Output', ({ usage }) => orDash(usage?.output_tokens, formatCount), 'right'],
    ['Context', (turn) => orDash(contextFill(turn), formatPercent), 'right'],
    ['Time', ({ duration_ms }) => orDash(duration_ms, formatDuration), 'right'],
    ['Result', (turn) => resultOf(turn, numbers)],
  ];

  const leftOut = turns.length - first - last;
  const shown = leftOut > 1 ? [...turns.slice(0, first), ...turns.slice(-last)] : turns;
  const table = tableOf(fields, shown, (turn) => ({ flagged: wentWrong(turn) }));
  if (leftOut > 1)
    table.gap = { before: first, text: `${plural(leftOut, 'turn')} left out; the JSON has them all` };
  return { title: 'Turns', notes: [], table };
}

export function resultOf(turn: Turn, numbers: Map<number, number>): string {
  const { status, error, retry_of, expected_model, served_model } = turn;
  const tools = [...new Set(workingCalls(turn.tool_calls).map(toolLabel))].join(', ');
  const why = error && [error.cause ?? error.code, error.message].filter(Boolean).join(': ');
  return [
    status !== 'completed' && status.replace('_', ' ') + (why ? ` (${why})` : ''),
    tools ? `called ${tools}` : turn.message_hash !== null && 'replied',
    retry_of !== null && `repeats turn ${numbers.get(retry_of) ?? '?'}`,
    expected_model !== null && `served by ${served_model}`,
  ]
    .filter(Boolean)
    .join('; ');
}
