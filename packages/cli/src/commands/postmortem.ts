import { loadPostmortem } from '@blackbox/core/postmortem/load';
import { findSession } from '@blackbox/core/store/sessions';
import { printJson } from '../output/terminal.ts';
import { openRecords } from '../records.ts';

export function postmortem(wanted: string): void {
  const database = openRecords();
  const session = findSession(database, wanted, process.cwd());
  printJson(loadPostmortem(database, session?.id ?? null, Date.now()));
}
