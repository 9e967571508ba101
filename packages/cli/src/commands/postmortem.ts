import { diagnosed } from '@blackbox/core/history/diagnosed';
import { EXIT, UserError } from '@blackbox/core/model/errors';
import { type Format, formatOfFile } from '@blackbox/core/postmortem/formats';
import { loadPostmortem } from '@blackbox/core/postmortem/load';
import { renderPostmortem } from '@blackbox/core/postmortem/render';
import { writeOutputFile } from '@blackbox/core/runs/receipt-file';
import { findSession } from '@blackbox/core/store/find-session';
import type { JsonOption } from '../options.ts';
import { print, printJson, say } from '../output/terminal.ts';
import { openForDeciding } from '../records.ts';
import { prepareOutputFile } from '../supervisor/options.ts';

interface Options extends JsonOption {
  format?: Format;
  output?: string;
}

export async function postmortem(wanted: string, options: Options): Promise<void> {
  const { output } = options;
  const format = formatOf(options);
  const database = await openForDeciding();
  const session = await diagnosed(database, findSession(database, wanted, process.cwd()));
  const report = loadPostmortem(database, session?.id ?? null, Date.now());

  if (output !== undefined) {
    prepareOutputFile('--output', output);
    writeOutputFile(output, renderPostmortem(report, format));
    say(session ? `Wrote the postmortem of ${session.id} to ${output}.` : report.outcome.summary);
  } else if (format === 'json') {
    printJson(report);
  } else {
    print(renderPostmortem(report, format).trimEnd());
  }
}

function formatOf({ json, format, output }: Options): Format {
  if (json && format && format !== 'json')
    throw new UserError(
      `--json and --format ${format} ask for different things. Give one of them.`,
      EXIT.usage,
    );
  return json ? 'json' : (format ?? formatOfFile(output ?? ''));
}
