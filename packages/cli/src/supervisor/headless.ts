import { type Finding, finding } from '@blackbox/core/model/finding';
import type { RunEnd } from '@blackbox/core/model/run';
import { redactMessage } from '@blackbox/core/privacy/redact';
import { errorIn } from '../codex/errors.ts';
import { resumeArguments } from '../codex/resume.ts';
import { Checks, type Failure, retryPrompt } from './checks.ts';
import type { Exit } from './child.ts';
import type { Flight } from './flight.ts';
import type { Output } from './output.ts';
import { announceAsks } from './rules.ts';
import { type Input, inputOf, openInput } from './stdin.ts';
import { guardOutage, guardStart } from './watchdogs.ts';

export interface Result {
  exit: Exit;
  verification: RunEnd['verification'];
  findings: Finding[];
  /** Codex's own words, for the user's stderr alone. */
  codexError: string | null;
}

/** Codex, then the checks, then Codex again with what failed, until they pass or the attempts are used up. */
export async function runHeadless(flight: Flight, output: Output): Promise<Result> {
  const { supervisor, link, launch, options } = flight;
  const checks = await Checks.prepare(options, launch.project);
  let input = openInput(options.stdin, launch.commandLine.prompt, {
    say: (message) => output.say(message),
    onFinding: (found) => supervisor.report(found),
    onLate: (found) => supervisor.stopFor(found),
  });
  // A prompt that is typed at the terminal takes as long as it takes.
  const isTyped = launch.commandLine.prompt === 'stdin' && input.stdio === 'inherit' && process.stdin.isTTY;
  if (!isTyped) guardStart(supervisor, link, options.startTimeout, input.complete);
  guardOutage(supervisor, link, options.outageTimeout);
  announceAsks(link, output);

  let args = flight.args;
  let verification: RunEnd['verification'] = null;
  for (let attempt = 1; ; attempt += 1) {
    flight.doing = 'codex';
    const { exit, codexError } = await runCodex(flight, args, input, output);
    const result = { exit, verification, codexError, findings: [] };
    if (supervisor.stopped) return result;
    if (exit.code !== 0) return { ...result, findings: await earlyExit(flight, exit, codexError) };
    if (!checks) return result;

    flight.doing = 'check';
    const failures = await checks.failures(attempt, supervisor, output);
    if (supervisor.stopped) return result;
    verification = { passed: failures.length === 0, attempts: attempt };

    const work = await link.tell({});
    const sessionId = work?.blocked ? null : (work?.session_id ?? null);
    if (verification.passed || attempt === options.attempts || sessionId === null || supervisor.stopped) {
      return { ...result, verification, findings: failures.map((failure) => failure.finding) };
    }

    output.say(announcement(failures, attempt + 1, options.attempts));
    args = resumeArguments(flight.args, sessionId);
    input = inputOf(retryPrompt(failures));
  }
}

async function runCodex(
  flight: Flight,
  args: string[],
  input: Input,
  output: Output,
): Promise<Pick<Result, 'exit' | 'codexError'>> {
  const taps = output.tapsForCodex();
  const exit = await flight.supervisor.run(flight.codexCommand(args), [
    input.stdio,
    taps.stdout.stdio,
    taps.stderr.stdio,
  ]);
  const [stderr, stdout] = await Promise.all([taps.stderr.tail(), taps.stdout.tail()]);
  return {
    exit,
    codexError: exit.code === 0 ? null : errorIn(stderr, flight.launch.commandLine.json ? stdout : ''),
  };
}

async function earlyExit({ link, args }: Flight, exit: Exit, codexError: string | null): Promise<Finding[]> {
  if (exit.code === null || (await link.tell({}))?.first_request_at !== null) return [];
  const error =
    codexError &&
    redactMessage(codexError, {
      credentials: [],
      conversation: args.filter((word) => word.includes(' ')).join('\n'),
    });
  return [
    finding('codex_config_error', {
      severity: 'stop',
      at: Date.now(),
      summary: `Codex exited ${exit.code} before any model request${error ? `: ${error}` : '; its own message is above.'}`,
      next_action: KNOWN_FIXES.find(([sign]) => sign.test(codexError ?? ''))?.[1],
      evidence: { codex_error: error },
    }),
  ];
}

const KNOWN_FIXES: [sign: RegExp, fix: string][] = [
  [/wire_api/, 'Set `wire_api = "responses"` for that provider; its server must offer the Responses API.'],
  [/trusted directory/, 'Run it in a git repository, or pass --skip-git-repo-check to `codex exec`.'],
  [/No prompt provided/, 'Give a prompt, as an argument or on stdin.'],
  [/unexpected argument|invalid value/, "See `codex exec --help`. Blackbox's own flags go before `codex`."],
];

function announcement(failures: Failure[], next: number, attempts: number): string {
  return `${failures.map((failure) => failure.finding.summary).join(' ')} Resuming the session: attempt ${next} of ${attempts}.`;
}
