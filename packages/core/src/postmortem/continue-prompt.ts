import { CAUSES, type Cause } from '../model/causes.ts';
import type { Finding } from '../model/finding.ts';
import type { Verdict } from '../model/run.ts';
import type { ToolResult } from '../model/tool.ts';
import type { Outcome } from './postmortem.ts';

const CUT_SHORT = 'The last run ended before the task was finished.';

const OPENINGS: Partial<Record<Verdict, string>> = {
  failed: CUT_SHORT,
  blocked: CUT_SHORT,
  timed_out: CUT_SHORT,
  interrupted: CUT_SHORT,
  lost: CUT_SHORT,
  no_work: 'The last run ended without doing any work.',
  unverified: 'The last run ended, but its result was not accepted.',
};

/** Only for the causes that the model can do something about. */
const ADVICE: Partial<Record<Cause, string>> = {
  tool_loop: 'Do not repeat a call that has failed until you have changed something.',
  reply_loop: 'If you cannot make progress, say what is missing and stop.',
  polling_drain: 'When you wait, use one long timeout rather than many short ones.',
  context_high: 'Read only the files that you need, and keep command output short.',
  context_exceeded: 'Read only the files that you need, and keep command output short.',
  compaction_loop: 'Work in small steps, and make each edit before you read further.',
  request_too_large: 'Avoid loading images and large outputs.',
  subagent_fanout: 'Use few subagents, and do not let them start their own.',
  tool_waiting: 'Run commands with a timeout, and none that waits for input.',
  verification_failed: "Run the project's checks, and fix what fails before you finish.",
  artifact_missing: 'Make sure that every file the task asks for is written.',
  budget_exceeded: 'The budget is tight, so do the most important part first.',
};

/** A program and its subcommand. Anything freer could be an instruction. */
const PLAIN_PROGRAM = /^[\w.+-]{1,24}( [a-z-]{1,16})?$/;

export function continuePrompt(
  { verdict, cause }: Outcome,
  findings: Finding[],
  results: ToolResult[],
): string {
  const notable = findings.filter(({ severity }) => severity !== 'info').map((found) => found.cause);
  const sentences = [
    'Continue the task from where it stopped.',
    verdict && OPENINGS[verdict],
    cause && `The recorded cause was ${cause}: ${CAUSES[cause].meaning}`,
    lastFailure(results),
    'First check the working tree for what is already done, and do not redo it.',
    ...new Set(notable.map((name) => ADVICE[name])),
  ];
  return sentences.filter(Boolean).join(' ');
}

function lastFailure(results: ToolResult[]): string | null {
  const last = results.findLast(({ kind }) => kind === 'command');
  if (!last?.failed || !PLAIN_PROGRAM.test(last.program ?? '')) return null;
  return `The last command, \`${last.program}\`, failed${last.exit_code ? ` with exit code ${last.exit_code}` : ''}.`;
}
