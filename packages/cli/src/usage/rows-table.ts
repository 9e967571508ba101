import { homedir } from 'node:os';
import { basename } from 'node:path';
import type { UsageRow } from '@blackbox/core/api/views';
import { costLabel, formatCount, formatPercent, formatShortCount } from '@blackbox/core/model/format';
import type { Usage } from '@blackbox/core/model/usage';
import type { Database } from '@blackbox/core/store/database';
import { shortSessionId } from '@blackbox/core/store/find-session';
import { isCalendarUnit, sumOfRows, type UsageReport } from '@blackbox/core/usage/report';
import { type Column, table } from '../output/table.ts';
import { type Colors, terminalWidth } from '../output/terminal.ts';

interface Line extends UsageRow {
  /** Whether it stands for several rows, and so has no bar. */
  isSum?: boolean;
}

const USUAL_LIMIT = 20;
const EIGHTHS = ['', '▏', '▎', '▍', '▌', '▋', '▊', '▉'];

export function rowsTable(
  report: UsageReport,
  database: Database,
  limit: number | undefined,
  colors: Colors,
): string {
  const { by, totals } = report;
  const lines = linesOf(report, database, limit);
  const most = lines.reduce((top, line) => (line.isSum ? top : Math.max(top, line.totals.total_tokens)), 1);
  const room = terminalWidth() ?? 120;
  const barWidth = room < 100 ? 8 : 20;

  const tokens = (title: string, field: keyof Usage, worth?: number): Column<Line> =>
    figure(title, (line) => formatShortCount(line.totals[field]), worth);
  const columns: (Column<Line> | false)[] = [
    { title: by.toUpperCase(), cell: ({ key }) => key, widest: Math.max(12, Math.floor(room / 3)) },
    by === 'session' && {
      title: 'PROJECT',
      cell: ({ project }) => basename(project ?? ''),
      widest: 20,
      worth: 6,
    },
    figure('TURNS', (line) => formatCount(line.totals.turns), 2),
    tokens('UNCACHED', 'uncached_input_tokens', 5),
    tokens('CACHED', 'cached_input_tokens', 5),
    tokens('OUTPUT', 'output_tokens', 4),
    tokens('REASONING', 'reasoning_output_tokens', 3),
    tokens('TOTAL', 'total_tokens'),
    figure('COST', (line) => costLabel(line.totals), 8),
    figure('SHARE', (line) => formatPercent(line.totals.total_tokens / (totals.total_tokens || 1)), 1),
    {
      title: '',
      cell: (line) => (line.isSum ? '' : bar(line.totals.total_tokens / most, barWidth)),
      paint: (text) => text && colors.blue(text),
      worth: 7,
    },
  ];

  const total: Line = { key: 'Total', totals, isSum: true };
  const paint = (text: string, line: Line): string => (line === total ? colors.bold(text) : text);
  return table(
    columns.filter((column) => column !== false).map((column) => ({ paint, ...column })),
    [...lines, total],
    colors,
  );
}

/** Anything above zero shows. */
export function bar(ratio: number, width: number): string {
  const eighths = Math.ceil(Math.min(1, ratio) * width * 8);
  return '█'.repeat(Math.floor(eighths / 8)) + EIGHTHS[eighths % 8];
}

function figure(title: string, cell: (line: Line) => string, worth?: number): Column<Line> {
  return { title, cell, worth, align: 'right' };
}

/** What is past the limit becomes one line, so that the lines still sum to the total. */
function linesOf({ by, rows }: UsageReport, database: Database, limit: number | undefined): Line[] {
  const folded = (rest: UsageRow[], word: string): Line[] =>
    rest.length === 0
      ? []
      : [{ key: `${formatCount(rest.length)} ${word}`, totals: sumOfRows(rest), isSum: true }];

  if (isCalendarUnit(by)) {
    const first = Math.max(0, rows.length - (limit ?? rows.length));
    return [...folded(rows.slice(0, first), 'earlier'), ...rows.slice(first)];
  }
  const shown = rows.slice(0, limit ?? USUAL_LIMIT);
  const nameOf = (key: string): string => (by === 'session' ? shortSessionId(database, key) : shortPath(key));
  return [
    ...shown.map((row) => ({ ...row, key: nameOf(row.key) })),
    ...folded(rows.slice(shown.length), 'more'),
  ];
}

/** A path's end says the most, so a long one loses its start. */
function shortPath(path: string): string {
  const parts = (path.startsWith(`${homedir()}/`) ? `~${path.slice(homedir().length)}` : path).split('/');
  return parts.length > 3 ? `…/${parts.slice(-2).join('/')}` : parts.join('/');
}
