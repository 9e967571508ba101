import type { Avoidable, QuotaWindow } from '@blackbox/core/api/views';
import { formatWallTime } from '@blackbox/core/model/calendar';
import { formatCount, formatPercent, formatShortCount, plural } from '@blackbox/core/model/format';
import type { Database } from '@blackbox/core/store/database';
import { shortSessionId } from '@blackbox/core/store/find-session';
import { firstBucket } from '@blackbox/core/store/usage';
import type { Range } from '@blackbox/core/usage/range';
import type { UsageReport } from '@blackbox/core/usage/report';
import {
  avoidableCost,
  avoidableScope,
  costNotes,
  quotaName,
  quotaPace,
  quotaReset,
} from '@blackbox/core/usage/wording';
import { table } from '../output/table.ts';
import { type Colors, colorsFor, inert, print, say, terminalWidth } from '../output/terminal.ts';
import { bar, rowsTable } from './rows-table.ts';

interface Setting {
  database: Database;
  range: Range;
  limit: number | undefined;
  now: number;
}

const MOST_CAUSES = 5;
const QUOTA_BAR = 10;

export function printUsage(report: UsageReport, { database, range, limit, now }: Setting): void {
  if (report.rows.length === 0) {
    say(whyNone(database, range));
    return;
  }

  const colors = colorsFor(process.stdout);
  const sections = [
    [colors.bold(wrapped(heading(report, range)))],
    [rowsTable(report, database, limit, colors)],
    costNotes(report.totals, report.quota).map((note) => colors.dim(wrapped(note))),
    report.quota.length > 0 ? [quotaTable(report.quota, now, colors)] : [],
    avoidableLines(report, database, colors),
  ];
  print(
    sections
      .filter((lines) => lines.length > 0)
      .map((lines) => lines.join('\n'))
      .join('\n\n'),
  );
}

function whyNone(database: Database, range: Range): string {
  const everything = { since: 0, until: Number.MAX_SAFE_INTEGER, model: null, project: null };
  if (firstBucket(database, everything) === null)
    return 'No usage has been recorded yet. Start Codex with `blackbox run codex`.';
  if (firstBucket(database, { ...range, model: null, project: null }) === null)
    return 'Nothing was used in this range.';
  return 'No usage fits these filters. `--by model` and `--by project` list the names.';
}

function heading({ totals, sessions }: UsageReport, { since, until, zone, model, project }: Range): string {
  const time = (instant: number): string =>
    formatWallTime(zone.wallTimeOf(instant), 'minute').replace(' 00:00', '');
  const hasEnded = until <= Date.now();
  return [
    `${formatCount(totals.total_tokens)} tokens in ${plural(sessions, 'session')}`,
    model !== null && `on ${model}`,
    project !== null && `in ${project}`,
    since > 0 && `since ${time(since)}`,
    hasEnded && `before ${time(until)}`,
    zone.name !== null && `(${zone.name})`,
  ]
    .filter(Boolean)
    .join(' ');
}

function quotaTable(windows: QuotaWindow[], now: number, colors: Colors): string {
  const meter = ({ used_percent }: QuotaWindow): string =>
    bar(used_percent / 100, QUOTA_BAR).padEnd(QUOTA_BAR, '·');
  return table(
    [
      { title: 'QUOTA', cell: quotaName, widest: 24 },
      { title: 'USED', cell: ({ used_percent }) => formatPercent(used_percent / 100), align: 'right' },
      { title: '', cell: meter, paint: colors.blue, worth: 1 },
      { title: 'RESET', cell: (window) => quotaReset(window, now), worth: 2 },
      {
        title: 'BURN RATE',
        cell: (window) => quotaPace(window, now) || '-',
        paint: (text, { runs_out_at }) => (runs_out_at === null ? text : colors.yellow(text)),
        worth: 3,
      },
    ],
    windows,
    colors,
  );
}

function avoidableLines({ avoidable, sessions }: UsageReport, database: Database, colors: Colors): string[] {
  const scope = avoidableScope(avoidable, sessions);
  const [worst] = avoidable.causes;
  if (!worst)
    return avoidable.sessions_examined > 0 ? [wrapped(`No avoidable spend was found ${scope}.`)] : [];

  const worstSession = ({ worst_session_id }: Avoidable): string =>
    shortSessionId(database, worst_session_id);
  const causes = table(
    [
      { title: 'CAUSE', cell: ({ cause }) => cause },
      { title: 'TOKENS', cell: ({ extra_tokens }) => formatShortCount(extra_tokens), align: 'right' },
      { title: 'COST', cell: avoidableCost, align: 'right', worth: 3 },
      { title: 'SESSIONS', cell: (row) => formatCount(row.sessions), align: 'right', worth: 1 },
      { title: 'WORST', cell: worstSession, widest: 36, worth: 2 },
    ],
    avoidable.causes.slice(0, MOST_CAUSES),
    colors,
  );
  const advice = `${worst.cause}: ${worst.next_action} \`blackbox postmortem ${worstSession(worst)}\` has the evidence.`;
  return [colors.bold(wrapped(`Avoidable spend, ${scope}`)), causes, colors.dim(wrapped(advice))];
}

/** Broken at spaces, to the terminal's width. */
function wrapped(sentence: string): string {
  const width = terminalWidth();
  const text = inert(sentence);
  return width === null ? text : text.replace(new RegExp(`(.{1,${width}})(?: |$)`, 'g'), '$1\n').trimEnd();
}
