import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { isCodexHome, type Listing, listCodexHome, listSessionFiles } from '@blackbox/core/history/listing';
import type { ImportReport } from '@blackbox/core/history/report';
import { EXIT, UserError } from '@blackbox/core/model/errors';
import { formatCount, plural } from '@blackbox/core/model/format';
import { importListing, openFor, ownCodexHome } from '../history.ts';
import type { JsonOption } from '../options.ts';
import { inert, print, printJson } from '../output/terminal.ts';

export async function importHistory(path: string | undefined, options: JsonOption): Promise<void> {
  const place = path === undefined ? ownCodexHome() : resolve(path);
  const listing = path === undefined ? listCodexHome(place) : listAskedFor(place);
  const report = await importListing(openFor(listing), listing, path === undefined ? place : null);

  const { session_ids: sessionIds, ...counts } = report;
  if (options.json) printJson({ schema: 1, path: place, sessions: sessionIds.length, ...counts });
  else print(summary(report, place).map(inert).join('\n'));
}

function listAskedFor(place: string): Listing {
  if (!existsSync(place))
    throw new UserError(
      `There is no ${place}. Give a Codex home, a folder of session files, or one such file.`,
      EXIT.usage,
    );
  return isCodexHome(place) ? listCodexHome(place) : listSessionFiles([place]);
}

function summary(
  { files, files_read, session_ids, totals, already_recorded, recovered }: ImportReport,
  place: string,
): string[] {
  if (files === 0) return [`There are no session files in ${place}. Give their folder, or set CODEX_HOME.`];

  const unchanged = files > files_read ? `; ${formatCount(files - files_read)} had not changed` : '';
  return [
    totals.turns > 0
      ? `Imported ${formatCount(totals.total_tokens)} tokens in ${plural(totals.turns, 'turn')} of ${plural(session_ids.length, 'session')}.`
      : 'Nothing new to import.',
    `Read ${plural(files_read, 'file')} in ${place}${unchanged}.`,
    already_recorded > 0 && `Left out ${plural(already_recorded, 'turn')} that the recorder had seen.`,
    recovered > 0 && `Recovered the usage of ${plural(recovered, 'recorded turn')}.`,
    totals.turns > 0 && '`blackbox usage` shows where the tokens went.',
  ].filter((line) => line !== false);
}
