import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Receipt, RunEnd } from '@blackbox/core/model/run';
import { writeReceipt } from '@blackbox/core/runs/receipt-file';
import { signalProcess } from '@blackbox/core/system/processes';
import { addToStepSummary, summaryOf } from '../output/run-summary.ts';
import { say } from '../output/terminal.ts';
import { STOP_SIGNALS } from './child.ts';
import type { Flight } from './flight.ts';
import { type Result, runHeadless } from './headless.ts';
import { Output } from './output.ts';
import { guardFolder } from './rules.ts';
import { capTime } from './watchdogs.ts';

// A run that was stopped does not wait for a reader that may never come.
const LAST_WAIT_FOR_READER_MS = 2000;

/** Sees a run through to its verdict, and answers with the exit code. */
export async function supervise(flight: Flight): Promise<number> {
  const { supervisor, link, options, launch } = flight;
  const isHeadless = launch.commandLine.mode === 'headless';
  await link.registered();
  for (const signal of STOP_SIGNALS) process.on(signal, () => onSignal(flight, signal, isHeadless));
  if (flight.hookFlags.length > 0) guardFolder(supervisor, launch.project);
  if (options.timeout !== undefined) capTime(supervisor, options.timeout, () => phaseOf(flight));

  const output = isHeadless ? new Output((found) => supervisor.report(found)) : null;
  const flushed = (): Promise<unknown> =>
    Promise.race([output?.flushed(), supervisor.ended.then(() => sleep(LAST_WAIT_FOR_READER_MS))]);
  const stopWatching = options.watch
    ? (await import('../watch/beside-run.ts')).watchRun(flight.id, output)
    : null;
  const result = await (output ? runHeadless(flight, output) : runAttached(flight));
  flight.doing = 'output';
  await flushed();

  const { stopped } = supervisor;
  if (stopped && 'error' in stopped) throw stopped.error;
  const problems = await link.problems();
  const receipt = await link.end({ end: endOf(flight, result, output), findings: result.findings });
  if (options.receipt !== undefined) writeReceipt(options.receipt, receipt);
  const wantsReports = options.report !== undefined || options.metricsFile !== undefined;
  const unwritten = wantsReports ? await (await import('./reports.ts')).writeReports(options, receipt) : [];

  await stopWatching?.();
  const warnings = problems.map((problem) => `The recorder has a problem. ${problem}`);
  close(receipt, result, [...warnings, ...unwritten], output);
  await flushed();
  return receipt.exit_code ?? 1;
}

async function runAttached(flight: Flight): Promise<Result> {
  const exit = await flight.supervisor.run(flight.codexCommand(flight.args), [
    'inherit',
    'inherit',
    'inherit',
  ]);
  return { exit, verification: null, findings: [], codexError: null };
}

function onSignal({ supervisor }: Flight, signal: NodeJS.Signals, isHeadless: boolean): void {
  // At a terminal these two are keys, and what they mean is for Codex, or the editor it has opened, to say.
  const isKey = !isHeadless && (signal === 'SIGINT' || signal === 'SIGQUIT');
  if (!isKey) supervisor.stop({ signal });
  else if (supervisor.child) signalProcess(supervisor.child, signal);
}

function endOf(
  { supervisor: { stopped } }: Flight,
  { exit, verification }: Result,
  output: Output | null,
): RunEnd {
  const firstByteAt = output?.firstByteAt ?? null;
  return {
    codex_exit_code: exit.code,
    codex_signal: exit.signal,
    interrupted_by: stopped && 'signal' in stopped ? constants.signals[stopped.signal] : null,
    stopped_for: stopped && 'cause' in stopped ? stopped.cause : null,
    verification,
    first_byte_ms: firstByteAt === null ? null : Math.round(firstByteAt),
    total_ms: Math.round(performance.now()),
  };
}

function close(receipt: Receipt, { codexError }: Result, warnings: string[], output: Output | null): void {
  const summary = [summaryOf(receipt, codexError), ...warnings].join('\n');
  if (output) {
    output.say(summary);
    addToStepSummary(receipt, (message) => output.say(message));
  } else if (receipt.cause !== null || receipt.capture || warnings.length > 0) {
    say(summary);
  }
}

async function phaseOf({ doing, link }: Flight): Promise<string> {
  if (doing === 'check') return 'running the check';
  if (doing === 'output') return 'waiting for its output to be read';
  const sessionId = link.work?.session_id ?? null;
  if (sessionId === null) return 'starting, with no model request made';
  // Loaded only now: a run that ends in time never opens the database.
  const { phaseOfSession } = await import('./phase.ts');
  return phaseOfSession(sessionId) ?? 'running';
}
