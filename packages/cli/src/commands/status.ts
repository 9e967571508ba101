import { decide } from '@blackbox/core/diagnosis/decide';
import { diagnosed } from '@blackbox/core/history/diagnosed';
import { findSession, shortSessionId } from '@blackbox/core/store/find-session';
import type { JsonOption } from '../options.ts';
import { statusLine } from '../output/status-line.ts';
import { colorsFor, print, printJson, terminalWidth } from '../output/terminal.ts';
import { openForDeciding } from '../records.ts';

export async function status(wanted: string, options: JsonOption): Promise<void> {
  const database = await openForDeciding();
  const session = await diagnosed(database, findSession(database, wanted, process.cwd()));
  const decision = decide(session, Date.now());
  if (options.json) return printJson(decision);

  const name = session && shortSessionId(database, session.id);
  print(await statusLine(decision, name, terminalWidth(), colorsFor(process.stdout)));
}
