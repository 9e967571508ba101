import type { AuditEntry } from '@blackbox/core/guard/audit/entry';
import { verifyAudit } from '@blackbox/core/guard/audit/verify';
import { findHome } from '@blackbox/core/home/paths';
import { EXIT } from '@blackbox/core/model/errors';
import { formatCount, formatInstant, plural } from '@blackbox/core/model/format';
import { toolLabel } from '@blackbox/core/model/tool';
import { auditEntries } from '@blackbox/core/store/audit';
import { findSession } from '@blackbox/core/store/find-session';
import type { JsonOption } from '../options.ts';
import { paintOutcome } from '../output/state.ts';
import { type Column, table } from '../output/table.ts';
import { colorsFor, inert, print, printJson, say } from '../output/terminal.ts';
import { openRecords } from '../records.ts';

interface Options extends JsonOption {
  session?: string;
  outcome?: string;
  since?: number;
  limit: number;
}

const MOST_FAULTS_SHOWN = 20;

export function audit({ session, outcome, since, limit, json }: Options): void {
  const database = openRecords();
  const sessionId = session === undefined ? undefined : findSession(database, session, process.cwd())?.id;
  const found = auditEntries(database, { sessionId, outcome, since, limit: limit + 1 });
  const entries = found.slice(-limit);
  const hasMore = found.length > entries.length;

  if (json) printJson({ schema: 1, entries, has_more: hasMore });
  else if (entries.length > 0) print(table(columns(), entries));
  else if (auditEntries(database, { limit: 1 }).length > 0) say('No decision fits these filters.');
  else say('The audit log is empty. Decisions come from runs with --rules.');
  if (hasMore && !json) say(`These are the latest ${entries.length}; --limit shows more.`);
}

export function verify({ json }: JsonOption): void {
  const verification = verifyAudit(openRecords(), findHome());
  const { entries, pruned, head, faults } = verification;
  const isIntact = faults.length === 0;
  process.exitCode = isIntact ? 0 : EXIT.failure;
  if (json) {
    printJson({ schema: 1, intact: isIntact, ...verification });
    return;
  }

  for (const { message } of faults.slice(0, MOST_FAULTS_SHOWN)) print(inert(message));
  if (!isIntact) print(`The audit log is damaged: ${plural(faults.length, 'fault')}.`);
  else if (head.number === 0) print('The audit log is empty.');
  else
    print(
      `The audit log is intact: ${plural(entries, 'decision')}, up to entry ${head.number}, ${head.hash}.`,
    );
  if (pruned.number > 0) {
    const faulty = pruned.faults > 0 ? ` They had ${plural(pruned.faults, 'fault')}.` : '';
    print(`Entries up to ${pruned.number} were pruned.${faulty}`);
  }
}

/** An edited entry can hold anything, and is still listed. */
function columns(): Column<AuditEntry>[] {
  const colors = colorsFor(process.stdout);
  return [
    { title: 'ENTRY', cell: (row) => String(row.number), align: 'right', worth: 5 },
    { title: 'TIME', cell: (row) => formatInstant(Number(row.at) || 0), worth: 4 },
    { title: 'SESSION', cell: (row) => String(row.session_id).slice(0, 13), worth: 2 },
    { title: 'ID', cell: (row) => String(row.action_id), worth: 3 },
    { title: 'ACTION', cell: (row) => String(toolLabel(row)), widest: 32 },
    {
      title: 'OUTCOME',
      cell: (row) => String(row.outcome),
      paint: (text, row) => paintOutcome(text, row.outcome, colors),
    },
    { title: 'RULE', cell: (row) => String(row.rule ?? '-'), widest: 40 },
    { title: 'TOKENS', cell: (row) => formatCount(row.budget?.tokens), align: 'right', worth: 1 },
  ];
}
