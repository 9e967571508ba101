import { EXIT, UserError } from '@blackbox/core/model/errors';
import { NO_PROJECT } from '@blackbox/core/store/usage';
import { rangeOf, type UsageQuery } from '@blackbox/core/usage/range';
import { type Grouping, usageReport, usageRows } from '@blackbox/core/usage/report';
import { openCaughtUp } from '../history.ts';
import type { JsonOption } from '../options.ts';
import { print, printJson } from '../output/terminal.ts';
import { projectFolder } from '../records.ts';

interface Options extends JsonOption, UsageQuery {
  by: Grouping;
  limit?: number;
  csv?: boolean;
}

export async function usage(options: Options): Promise<void> {
  const { by, csv, json, limit } = options;
  if (csv && json)
    throw new UserError('--csv and --json ask for different things. Give one of them.', EXIT.usage);
  const now = Date.now();
  const project =
    options.project === NO_PROJECT ? NO_PROJECT : options.project && projectFolder(options.project);
  const range = rangeOf({ ...options, project }, now, '--');
  const database = await openCaughtUp();

  if (csv) {
    const { usageCsv } = await import('../usage/csv.ts');
    print(
      usageCsv(
        by,
        database.read(() => usageRows(database, by, range)),
      ),
    );
  } else if (json) {
    printJson(await usageReport(database, by, range, now));
  } else {
    const { printUsage } = await import('../usage/text.ts');
    printUsage(await usageReport(database, by, range, now), { database, range, limit, now });
  }
}
