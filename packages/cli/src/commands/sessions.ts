import { basename } from 'node:path';
import { type SessionSummary, summarize } from '@blackbox/core/diagnosis/summary';
import { diagnosed } from '@blackbox/core/history/diagnosed';
import type { State } from '@blackbox/core/model/decision';
import { costLabel, formatCount, formatDuration } from '@blackbox/core/model/format';
import type { Database } from '@blackbox/core/store/database';
import { shortSessionId } from '@blackbox/core/store/find-session';
import { listSessions } from '@blackbox/core/store/sessions';
import type { JsonOption } from '../options.ts';
import { paintState } from '../output/state.ts';
import { type Column, table } from '../output/table.ts';
import { colorsFor, print, printJson, say } from '../output/terminal.ts';
import { openForDeciding, projectFolder } from '../records.ts';

interface Options extends JsonOption {
  project?: string;
  model?: string;
  state?: State;
  since?: number;
  limit: number;
}

export async function sessions(options: Options): Promise<void> {
  const database = await openForDeciding();
  const now = Date.now();
  const found = await matching(database, options, now);
  const shown = found.slice(0, options.limit);
  const hasMore = found.length > shown.length;

  if (options.json) printJson({ schema: 1, sessions: shown, has_more: hasMore });
  else if (found.length === 0) say(whyNone(database));
  else print(table(columns(database, now), shown));
  if (hasMore && !options.json) say(`These are the latest ${shown.length}; --limit shows more.`);
}

function whyNone(database: Database): string {
  return listSessions(database).next().done
    ? 'No session has been recorded yet. Start Codex with `blackbox run codex`, or read its history with `blackbox import`.'
    : 'No session fits these filters.';
}

/** One more than the limit, where there are more. */
async function matching(
  database: Database,
  { project, model, state, since, limit }: Options,
  now: number,
): Promise<SessionSummary[]> {
  const folder = project && projectFolder(project);
  const found: SessionSummary[] = [];
  for (const session of listSessions(database, { project: folder, since })) {
    if (model && !session.diagnosis.activity.model?.toLowerCase().includes(model.toLowerCase())) continue;
    const summary = summarize(await diagnosed(database, session), now);
    if (!state || summary.state === state) found.push(summary);
    if (found.length > limit) break;
  }
  return found;
}

function columns(database: Database, now: number): Column<SessionSummary>[] {
  const colors = colorsFor(process.stdout);
  return [
    { title: 'SESSION', cell: (row) => shortSessionId(database, row.session_id) },
    { title: 'STATE', cell: (row) => row.state, paint: (text, row) => paintState(text, row.state, colors) },
    {
      title: 'ACTIVE',
      cell: (row) => `${formatDuration(Math.max(1000, now - Date.parse(row.last_active_at)))} ago`,
      align: 'right',
      worth: 6,
    },
    { title: 'PROJECT', cell: (row) => basename(row.project ?? '-'), widest: 24, worth: 5 },
    { title: 'MODEL', cell: (row) => row.model ?? '-', widest: 24, worth: 2 },
    { title: 'TURNS', cell: (row) => formatCount(row.totals.turns), align: 'right', worth: 1 },
    { title: 'TOKENS', cell: (row) => formatCount(row.totals.total_tokens), align: 'right', worth: 7 },
    {
      title: 'COST',
      cell: (row) => costLabel(row.totals),
      align: 'right',
      worth: 3,
    },
    {
      title: 'OUTCOME',
      cell: (row) => [row.verdict ?? (row.imported && 'imported'), row.cause].filter(Boolean).join(': '),
      worth: 4,
    },
  ];
}
