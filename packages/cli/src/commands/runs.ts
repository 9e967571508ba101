import { basename } from 'node:path';
import { costLabel, formatCount, formatDuration, plural } from '@blackbox/core/model/format';
import type { Receipt, Verdict } from '@blackbox/core/model/run';
import { isSuccess } from '@blackbox/core/runs/verdict';
import { listReceipts } from '@blackbox/core/store/runs';
import type { JsonOption } from '../options.ts';
import { type Column, table } from '../output/table.ts';
import { colorsFor, print, printJson, say } from '../output/terminal.ts';
import { openRecords } from '../records.ts';
import { checkPlan, type PlanItem, readPlan } from '../runs/plan.ts';
import { readReceipts } from '../runs/receipt-files.ts';

interface Options extends JsonOption {
  plan?: string;
  label?: string;
  verdict?: Verdict;
  since?: number;
  limit: number;
}

export function runs(files: string[], options: Options): void {
  if (options.plan !== undefined) {
    reportPlan(checkPlan(readPlan(options.plan), receiptsFrom(files, options, -1)), options);
    return;
  }

  const found = receiptsFrom(files, options, options.limit + 1);
  // Files that were named are all shown.
  const shown = files.length > 0 ? found : found.slice(0, options.limit);
  const hasMore = found.length > shown.length;
  if (options.json) printJson({ schema: 1, runs: shown, has_more: hasMore });
  else if (shown.length === 0) say('No run fits. `blackbox run codex` makes one.');
  else print(table(columns(shown), shown));
  if (hasMore && !options.json) say(`These are the latest ${shown.length}; --limit shows more.`);
}

function receiptsFrom(files: string[], { since = 0, verdict, label }: Options, limit: number): Receipt[] {
  if (files.length === 0)
    return listReceipts(openRecords(), { since, verdict: verdict ?? null, label: label ?? null, limit });
  return readReceipts(files).filter(
    (run) =>
      Date.parse(run.started_at) >= since &&
      (verdict ?? run.verdict) === run.verdict &&
      (label ?? run.label) === run.label,
  );
}

function reportPlan(items: PlanItem[], { json }: Options): void {
  const unmet = items.filter(({ outcome }) => outcome !== 'done');
  process.exitCode = unmet.length > 0 ? 1 : 0;

  if (json) {
    const plan = items.map(({ label, outcome, runs: made }) => ({
      label,
      outcome,
      run_ids: made.map(({ run_id }) => run_id),
    }));
    printJson({ schema: 1, complete: unmet.length === 0, plan, runs: items.flatMap((item) => item.runs) });
    return;
  }
  const problems: Column<PlanItem>[] = [
    { title: 'LABEL', cell: ({ label }) => label },
    { title: 'PROBLEM', cell: problemWith },
  ];
  if (unmet.length > 0) print(table(problems, unmet));
  say(
    `${formatCount(items.length - unmet.length)} of ${plural(items.length, 'label')} had exactly one successful run.`,
  );
}

function problemWith({ outcome, runs: made }: PlanItem): string {
  const [latest] = made;
  if (!latest) return 'never ran';
  if (outcome === 'repeated')
    return `succeeded ${made.filter(({ verdict }) => isSuccess(verdict)).length} times`;
  return `no success in ${plural(made.length, 'run')}; the last was ${latest.verdict}${latest.cause ? ` (${latest.cause})` : ''}`;
}

function columns(receipts: Receipt[]): Column<Receipt>[] {
  const colors = colorsFor(process.stdout);
  const hasLabels = receipts.some(({ label }) => label !== null);
  const all: (Column<Receipt> | false)[] = [
    {
      title: 'STARTED',
      cell: (run) => `${formatDuration(Math.max(1000, Date.now() - Date.parse(run.started_at)))} ago`,
      align: 'right',
      worth: 7,
    },
    { title: 'PROJECT', cell: (run) => basename(String(run.project)), widest: 24, worth: 4 },
    hasLabels && { title: 'LABEL', cell: (run) => run.label ?? '-' },
    {
      title: 'VERDICT',
      cell: (run) => run.verdict,
      paint: (text, run) => (isSuccess(run.verdict) ? colors.green(text) : colors.red(text)),
    },
    { title: 'CAUSE', cell: (run) => String(run.cause ?? '-'), worth: 8 },
    { title: 'EXIT', cell: (run) => String(run.exit_code ?? '-'), align: 'right', worth: 3 },
    { title: 'TOOK', cell: (run) => formatDuration(run.timings.total_ms), align: 'right', worth: 2 },
    { title: 'TOKENS', cell: (run) => formatCount(run.totals.total_tokens), align: 'right', worth: 5 },
    {
      title: 'COST',
      cell: (run) => costLabel(run.totals),
      align: 'right',
      worth: 1,
    },
    { title: 'SESSION', cell: (run) => String(run.session_id ?? '-').slice(0, 18), worth: 6 },
  ];
  return all.filter((column) => column !== false);
}
