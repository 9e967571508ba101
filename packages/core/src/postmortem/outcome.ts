import type { Decision } from '../model/decision.ts';
import type { Finding } from '../model/finding.ts';
import type { Receipt } from '../model/run.ts';
import { isSuccess } from '../runs/verdict.ts';
import type { Outcome } from './postmortem.ts';

type Words = Pick<Outcome, 'summary' | 'next_action'>;

/** Judges nothing anew: the cause is the verdict's, else the decision's, else a failed run's weightiest finding. */
export function outcomeOf(decision: Decision, findings: Finding[], run: Receipt | null): Outcome {
  const suspect = run && !isSuccess(run.verdict) ? findings.find(isSuspectIn(run)) : undefined;
  const cause = run?.cause ?? decision.cause ?? suspect?.cause ?? null;
  const deciding = [...findings, ...(run?.findings ?? [])].find((found) => found.cause === cause);
  const { summary, next_action } = deciding ?? withoutCause(decision, run);
  return { verdict: run?.verdict ?? null, state: decision.state, cause, summary, next_action };
}

/** What was cured, or belongs to an earlier run, did not end this one. */
function isSuspectIn(run: Receipt): (found: Finding) => boolean {
  return ({ active, severity, at }) => active && severity !== 'info' && at >= Date.parse(run.started_at);
}

function withoutCause({ reason, next_action }: Decision, run: Receipt | null): Words {
  switch (run?.verdict) {
    case 'verified':
      return { summary: 'Codex finished, and its checks passed.', next_action };
    case 'completed':
      return { summary: 'Codex finished. No check was run on its work.', next_action };
    case 'interrupted':
      return { summary: 'The run was stopped by a signal.', next_action: 'Review what was done so far.' };
    case 'failed':
      return {
        summary: `Codex failed with exit code ${run.exit_code}, and nothing recorded says why.`,
        next_action: "Read Codex's own error output.",
      };
    default:
      return { summary: reason, next_action };
  }
}
