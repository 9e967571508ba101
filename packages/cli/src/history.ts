import { catchUp } from '@blackbox/core/history/catch-up';
import { type Listing, listCodexHome } from '@blackbox/core/history/listing';
import type { ImportReport } from '@blackbox/core/history/report';
import { createHome, findHome } from '@blackbox/core/home/paths';
import { messageOf } from '@blackbox/core/model/errors';
import { formatCount } from '@blackbox/core/model/format';
import { type Database, openAsItCanBe } from '@blackbox/core/store/database';
import { codexHomeOf } from './codex/home.ts';
import { ProgressBar } from './output/progress.ts';
import { say } from './output/terminal.ts';
import { openRecords, warnOfGaps } from './records.ts';

const MOST_PROBLEMS_SHOWN = 10;

export function ownCodexHome(): string {
  return codexHomeOf(process.env, process.cwd());
}

/** For a report over all history. Where the new files cannot be taken in, it says so and reports what is stored. */
export async function openCaughtUp(): Promise<Database> {
  const codexHome = ownCodexHome();
  const listing = listCodexHome(codexHome);
  const database = openFor(listing);
  warnOfGaps(database);
  try {
    await importListing(database, listing, codexHome);
  } catch (error) {
    say(`Codex's newest session files are not counted. ${messageOf(error)}`);
  }
  return database;
}

/** Makes the data folder only where there is something to put in it. */
export function openFor({ files }: Listing): Database {
  if (files.length === 0) return openRecords();
  const home = findHome();
  createHome(home);
  return openAsItCanBe(home.database);
}

/** Shows progress meanwhile, and then what could not be read. */
export async function importListing(
  database: Database,
  listing: Listing,
  codexHome: string | null,
): Promise<ImportReport> {
  const bar = new ProgressBar("Reading Codex's session files");
  const onProgress = (done: number, all: number): void => {
    if (done < all) compileForShortRun();
    bar.show(done, all);
  };
  const report = await catchUp(database, listing, codexHome, onProgress).finally(() => bar.clear());

  const more = report.problems.length - MOST_PROBLEMS_SHOWN;
  for (const problem of report.problems.slice(0, MOST_PROBLEMS_SHOWN)) say(problem);
  if (more > 0) say(`And ${formatCount(more)} more such problems.`);
  return report;
}

/**
 * An import lasts a second or so, and V8's optimiser would take a quarter of its CPU, mostly to inline. The flag is
 * set late, since with any flag changed Node compiles its own modules anew, and a worker starts slowly.
 */
function compileForShortRun(): void {
  process.getBuiltinModule('node:v8').setFlagsFromString('--no-turbo-inlining');
}
