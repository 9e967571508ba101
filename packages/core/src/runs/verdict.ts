import type { Cause } from '../model/causes.ts';
import { SIGNAL_BASE } from '../model/errors.ts';
import { byWeight, type Finding, finding } from '../model/finding.ts';
import { plural } from '../model/format.ts';
import type { Receipt, Run, RunEnd, Verdict } from '../model/run.ts';

type Ruling = Pick<Receipt, 'verdict' | 'cause' | 'exit_code'>;

const EXIT_CODES = { no_work: 10, unverified: 11, blocked: 12, timed_out: 124 } as const;
const TIMEOUTS: (Cause | null)[] = ['timed_out', 'no_first_request', 'upstream_unreachable'];

/** How a run ended. `findings` are the run's and its session's. Where several verdicts fit, the first here wins. */
function verdict(run: Run, end: RunEnd, findings: Finding[]): Ruling {
  const active = findings.filter((found) => found.active).sort(byWeight);
  const first = (...causes: Cause[]): Cause | undefined =>
    causes.find((name) => active.some(({ cause }) => cause === name));
  const ownCode = end.codex_exit_code ?? SIGNAL_BASE + (end.codex_signal ?? 0);
  // Only a headless run has exit codes of Blackbox's own.
  const rule = (name: keyof typeof EXIT_CODES, cause: Cause | null): Ruling => ({
    verdict: name,
    cause,
    exit_code: run.mode === 'headless' || end.stopped_for !== null ? EXIT_CODES[name] : ownCode,
  });

  if (end.stopped_for === 'supervisor_lost')
    return { verdict: 'lost', cause: end.stopped_for, exit_code: null };
  if (end.interrupted_by !== null) {
    const exit_code = run.mode === 'headless' ? SIGNAL_BASE + end.interrupted_by : ownCode;
    return { verdict: 'interrupted', cause: null, exit_code };
  }
  if (TIMEOUTS.includes(end.stopped_for)) return rule('timed_out', end.stopped_for);
  if (run.work.blocked && (run.mode === 'headless' || first('budget_exceeded')))
    return rule('blocked', 'budget_exceeded');
  if (end.stopped_for === 'stdin_late') return rule('unverified', 'stdin_late');

  if (ownCode !== 0) {
    const cause =
      active.find(({ severity }) => severity === 'stop' || severity === 'cooldown')?.cause ?? null;
    return { verdict: 'failed', cause, exit_code: ownCode };
  }
  const idleness = first('no_evidence', 'empty_output', 'sandbox_failure');
  if (idleness) return rule('no_work', idleness);
  const unmet = first('verification_failed', 'artifact_missing');
  if (unmet) return rule('unverified', unmet);
  return { verdict: end.verification ? 'verified' : 'completed', cause: null, exit_code: 0 };
}

export function isSuccess(name: Verdict): boolean {
  return name === 'completed' || name === 'verified';
}

/** Why a headless Codex that exited 0 did no work, where it did none. */
export function idlenessOf({ work, mode }: Pick<Run, 'work' | 'mode'>, at: number): Finding | null {
  if (mode !== 'headless') return null;
  const details = { severity: 'stop', at } as const;

  if (work.turns_with_output === 0 && work.completed_turns === 0) {
    return finding('no_evidence', {
      ...details,
      summary:
        'Codex exited 0, but no turn was completed through the recorder. A wrapper that drops arguments, ' +
        'managed config, or a hook that stopped the prompt could each do that.',
    });
  }
  if (work.turns_with_output === 0) {
    return finding('empty_output', {
      ...details,
      summary: `Codex exited 0 after ${plural(work.completed_turns, 'turn')} with no message and no tool call.`,
      evidence: { turns: work.completed_turns, total_tokens: work.totals.total_tokens },
    });
  }

  const [reason] = Object.entries(work.start_failures).find(([, count]) => count === work.commands) ?? [];
  if (reason === undefined) return null;
  return finding('sandbox_failure', {
    ...details,
    summary: `Codex exited 0, but none of its ${plural(work.commands, 'command')} started: ${reason}.`,
    evidence: { commands: work.commands, reason },
  });
}

export function receiptOf(run: Run, end: RunEnd, findings: Finding[]): Receipt {
  const { work } = run;
  return {
    schema: 1,
    run_id: run.id,
    label: run.label,
    session_id: work.session_id,
    project: run.project,
    started_at: new Date(run.started_at).toISOString(),
    ...verdict(run, end, findings),
    codex_exit_code: end.codex_exit_code,
    verification: end.verification,
    findings: findings.toSorted(byWeight),
    totals: work.totals,
    ...(run.captured && { capture: run.captured }),
    timings: {
      first_byte_ms: end.first_byte_ms,
      first_request_ms: work.first_request_at === null ? null : work.first_request_at - run.started_at,
      longest_silence_ms: work.longest_silence_ms,
      total_ms: end.total_ms,
    },
  };
}
