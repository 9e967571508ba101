import { once } from 'node:events';
import { findSession } from '@blackbox/core/store/find-session';
import type { JsonOption } from '../options.ts';
import { colorsFor, jsonText, say } from '../output/terminal.ts';
import { openRecords } from '../records.ts';
import { eventLine } from '../watch/event-line.ts';
import { follow } from '../watch/follow.ts';

interface Options extends JsonOption {
  run?: string;
  after?: number;
  history: number;
  follow: boolean;
}

export async function watch(wanted: string | undefined, options: Options): Promise<void> {
  const sessionId =
    wanted === undefined ? null : (findSession(openRecords(), wanted, process.cwd())?.id ?? null);
  const showSession = sessionId === null && options.run === undefined;
  const colors = colorsFor(process.stdout);
  // A reader that has seen enough, as `head` does, ends the watch.
  process.stdout.on('error', () => process.exit(0));
  if (options.follow) say(`Watching ${subjectOf(options.run, sessionId)}. Ctrl-C ends it.`);

  const { run: runId, after, history } = options;
  let hasShownAny = false;
  for await (const event of follow({ sessionId, runId, after, history, isOver: () => !options.follow })) {
    const line = options.json ? jsonText({ schema: 1, ...event }) : eventLine(event, showSession, colors);
    if (!process.stdout.write(`${line}\n`)) await once(process.stdout, 'drain');
    hasShownAny = true;
  }
  if (!hasShownAny && !options.json) say('No stored event fits.');
}

function subjectOf(runId: string | undefined, sessionId: string | null): string {
  if (runId) return 'this run';
  return sessionId ? `session ${sessionId}` : 'every session';
}
