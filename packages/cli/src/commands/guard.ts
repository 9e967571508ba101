import { decide } from '@blackbox/core/diagnosis/decide';
import { diagnosed } from '@blackbox/core/history/diagnosed';
import type { Decision, State } from '@blackbox/core/model/decision';
import { formatDuration, formatInstant } from '@blackbox/core/model/format';
import { findSession, shortSessionId } from '@blackbox/core/store/find-session';
import { paintState } from '../output/state.ts';
import { colorsFor, inert, print, printJson } from '../output/terminal.ts';
import { openForDeciding } from '../records.ts';
import type { DryOptions } from '../rules/dry-run.ts';

const EXIT_HOLD = 3;

const ADVICE: Record<State, { words: string; holds: boolean }> = {
  watching: { words: 'Go on', holds: false },
  healthy: { words: 'Go on', holds: false },
  ended: { words: 'Go on', holds: false },
  careful: { words: 'Go on narrowly', holds: false },
  cooldown: { words: 'Wait', holds: true },
  stop: { words: 'Inspect before spending another turn', holds: true },
  blocked: { words: 'Blocked by policy', holds: true },
};

export async function guard(
  wanted: string | undefined,
  options: DryOptions & { schema?: boolean },
): Promise<void> {
  if (options.schema)
    return print((await import('@blackbox/core/guard/rules/sources')).schemaText().trimEnd());
  if (options.action !== undefined || options.tool !== undefined || options.rules.length > 0) {
    const wouldRun = await (await import('../rules/dry-run.ts')).dryRun(wanted, options);
    process.exitCode = wouldRun ? 0 : EXIT_HOLD;
    return;
  }

  const database = await openForDeciding();
  const session = await diagnosed(database, findSession(database, wanted ?? 'last', process.cwd()));
  const decision = decide(session, Date.now());
  process.exitCode = ADVICE[decision.state].holds ? EXIT_HOLD : 0;

  if (options.json) printJson(decision);
  else print(advice(decision, session && shortSessionId(database, session.id)));
}

function advice({ state, cause, reason, next_action, until }: Decision, name: string | null): string {
  const colors = colorsFor(process.stdout);
  const wait = until === null ? '' : ` ${formatDuration(until - Date.now())}, until ${formatInstant(until)}`;
  const heading = `${colors.bold(paintState(ADVICE[state].words + wait, state, colors))} ${colors.dim(inert(`(${[state, cause, name].filter(Boolean).join(' · ')})`))}`;
  return cause === null ? heading : [heading, inert(reason), `Next: ${inert(next_action)}`].join('\n');
}
