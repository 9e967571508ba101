import {
  costLabel,
  formatBytes,
  formatCount,
  formatDollars,
  formatDuration,
  formatName,
  formatPercent,
  plural,
} from '../model/format.ts';
import { windowName } from '../model/quota.ts';
import { toolLabel } from '../model/tool.ts';
import type {
  CauseLoss,
  Postmortem,
  QuotaMove,
  Share,
  ThreadShare,
  TimedToolResult,
  ToolShare,
} from './postmortem.ts';
import { type Field, orDash, type Section, tableOf } from './section.ts';

const MOST_ROWS = 12;
const SLOWEST_RESULTS = 5;

/** Where time, tokens and quota went. A section with nothing to say is left out. */
export function spendingSections(report: Postmortem): Section[] {
  if (report.by_purpose.length === 0) return [];
  const sections = [
    overview(report),
    losses(report),
    breakdown('purpose', report, report.by_purpose, ({ purpose }) => purpose, []),
    report.by_thread.length > 1 &&
      breakdown('thread', report, report.by_thread, ({ name }) => name, THREAD_FIELDS),
    report.by_tool.some(({ tool }) => tool !== null) &&
      breakdown('tool', report, report.by_tool, ({ tool }) => tool ?? '(none called)', TOOL_FIELDS),
    slowestResults(report),
    report.quota.length > 0 && { title: 'Quota', notes: report.quota.map(quotaNote) },
  ];
  return sections.filter((section) => section !== false);
}

const THREAD_FIELDS: Field<ThreadShare>[] = [
  ['Depth', ({ depth }) => String(depth), 'right'],
  ['Peak context', ({ peak_context_ratio }) => orDash(peak_context_ratio, formatPercent), 'right'],
];

const TOOL_FIELDS: Field<ToolShare>[] = [
  ['Tool time', ({ tool_ms }) => orDash(tool_ms || null, formatDuration), 'right'],
  ['Calls', ({ calls }) => orDash(calls || null, formatCount), 'right'],
  [
    'Failed',
    ({ failures, results }) => (results > 0 ? `${formatCount(failures)} of ${formatCount(results)}` : '-'),
    'right',
  ],
];

function overview({ time, totals, lost }: Postmortem): Section {
  const part = (ms: number): string => `${formatDuration(ms)} (${formatPercent(ms / (time.total_ms || 1))})`;
  const setbacks = [
    lost.retries > 0 && `${formatDuration(lost.retry_ms)} to ${plural(lost.retries, 'repeated turn')}`,
    lost.stall_ms > 0 && `${formatDuration(lost.stall_ms)} to stalls`,
  ].filter(Boolean);
  const overlap = setbacks.length > 1 ? ' A stalled turn that was repeated is in both.' : '';

  const notes = [
    `Time: ${part(time.model_ms)} on the model, ${part(time.tool_ms)} on tools, ${part(time.other_ms)} on neither.`,
    totals.total_tokens > 0 &&
      `Tokens: ${formatCount(totals.input_tokens)} in, ${formatPercent(totals.cached_input_tokens / (totals.input_tokens || 1))} of them cached; ` +
        `${formatCount(totals.output_tokens)} out, ${formatCount(totals.reasoning_output_tokens)} of them reasoning.`,
    setbacks.length > 0 && `Lost: ${setbacks.join(', ')}.${overlap}`,
  ];
  return { title: 'Where it went', notes: notes.filter((note) => note !== false) };
}

function losses({ lost: { by_cause } }: Postmortem): Section | false {
  const fields: Field<CauseLoss>[] = [
    ['Cause', ({ cause }) => cause],
    ['Time lost', ({ lost_ms }) => orDash(lost_ms, formatDuration), 'right'],
    ['Extra tokens', ({ extra_tokens }) => orDash(extra_tokens, formatCount), 'right'],
    ['Extra cost', ({ extra_cost_usd }) => orDash(extra_cost_usd, formatDollars), 'right'],
  ];
  return (
    by_cause.length > 0 && { title: 'What the findings cost', notes: [], table: tableOf(fields, by_cause) }
  );
}

function breakdown<Item extends Share>(
  noun: string,
  { totals: whole }: Postmortem,
  items: Item[],
  nameOf: (item: Item) => string,
  ownFields: Field<Item>[],
): Section {
  const shareOf = ({ totals }: Item): number => totals.total_tokens / (whole.total_tokens || 1);
  const largest = items.toSorted((left, right) => shareOf(right) - shareOf(left)).slice(0, MOST_ROWS);
  const fields: Field<Item>[] = [
    [formatName(noun), nameOf],
    ['Share', (item) => formatPercent(shareOf(item)), 'right'],
    ['Tokens', ({ totals }) => formatCount(totals.total_tokens), 'right'],
    ['Cost', ({ totals }) => costLabel(totals), 'right'],
    ['Turns', ({ totals }) => formatCount(totals.turns), 'right'],
    ['Model time', ({ model_ms }) => orDash(model_ms || null, formatDuration), 'right'],
    ...ownFields,
  ];
  return {
    title: `By ${noun}`,
    notes: items.length > MOST_ROWS ? [`The ${MOST_ROWS} largest of ${plural(items.length, noun)}.`] : [],
    table: tableOf(fields, largest, (item) => ({ share: shareOf(item) })),
  };
}

function slowestResults({ tool_results }: Postmortem): Section | false {
  const slowest = tool_results
    .filter(({ duration_ms }) => (duration_ms ?? 0) >= 1000)
    .sort((left, right) => (right.duration_ms ?? 0) - (left.duration_ms ?? 0))
    .slice(0, SLOWEST_RESULTS);
  const fields: Field<TimedToolResult>[] = [
    ['Tool', toolLabel],
    ['Time', ({ duration_ms }) => orDash(duration_ms, formatDuration), 'right'],
    ['Exit code', ({ exit_code }) => orDash(exit_code, String), 'right'],
    ['Output', ({ output_bytes }) => formatBytes(output_bytes), 'right'],
  ];
  return slowest.length > 0 && { title: 'Slowest tool results', notes: [], table: tableOf(fields, slowest) };
}

function quotaNote(move: QuotaMove): string {
  const { first_percent: first, last_percent: last, moved_percent: moved, resets } = move;
  const name = `The ${windowName(move.window_minutes)} window of ${move.limit}`;
  if (moved === 0 && resets === 0) return `${name} stayed at ${last}%.`;

  const across = resets > 0 ? `, across ${plural(resets, 'reset')}` : '';
  return `${name} went from ${first}% to ${last}%${across}: ${moved} point${moved === 1 ? '' : 's'}. ${explanation(move)}`;
}

function explanation({
  moved_percent: moved,
  estimated_unexplained_percent: unexplained,
}: QuotaMove): string {
  if (unexplained === null)
    return 'The readings are too few to say how much of that the recorded turns explain.';
  if (unexplained === 0)
    return 'By a rough estimate, the turns recorded meanwhile, in all sessions, explain it.';
  return (
    `By a rough estimate, no recorded turn explains ${formatPercent(unexplained / moved)} of that. ` +
    'Another machine, a cloud task or Codex run without Blackbox could have used it.'
  );
}
