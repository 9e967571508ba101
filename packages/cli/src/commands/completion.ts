import { basename } from 'node:path';
import { shortSessionId } from '@blackbox/core/store/find-session';
import { listSessions } from '@blackbox/core/store/sessions';
import type { Command } from 'commander';
import { type Candidate, candidatesFor } from '../completion/candidates.ts';
import { SCRIPTS } from '../completion/scripts.ts';
import { inert, print } from '../output/terminal.ts';
import { openRecords } from '../records.ts';

const MOST_SESSIONS = 15;

export function completion(shell: keyof typeof SCRIPTS): void {
  print(SCRIPTS[shell]);
}

export function complete(program: Command, words: string[]): void {
  for (const candidate of candidatesFor(program, words, latestSessions))
    print(candidate.map(inert).join('\t'));
}

function latestSessions(): Candidate[] {
  const database = openRecords();
  const found: Candidate[] = [];
  for (const { id, project } of listSessions(database)) {
    // A shell puts a candidate on the command line as it is, and an id is recorded text.
    if (/^[\w-]+$/.test(id)) found.push([shortSessionId(database, id), basename(project ?? '')]);
    if (found.length === MOST_SESSIONS) break;
  }
  return found;
}
