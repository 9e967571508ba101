import { statSync, writeFileSync } from 'node:fs';
import { writeAtomically } from '../home/files.ts';
import type { Receipt } from '../model/run.ts';

const AS_THE_UMASK_ALLOWS = 0o666;

export function writeReceipt(path: string, receipt: Receipt): void {
  writeOutputFile(path, `${JSON.stringify(receipt, null, 2)}\n`);
}

/** For a file that the user has named. A device or a pipe is written to, never replaced. */
export function writeOutputFile(path: string, text: string): void {
  const isSpecial =
    /^\/(dev|proc)\//.test(path) || statSync(path, { throwIfNoEntry: false })?.isFile() === false;
  if (isSpecial) writeFileSync(path, text, { flag: 'a' });
  else writeAtomically(path, text, AS_THE_UMASK_ALLOWS);
}
