import { type Finding, finding } from '@blackbox/core/model/finding';
import { formatDuration } from '@blackbox/core/model/format';
import type { RunWork } from '@blackbox/core/model/run';
import { afterAwake } from '@blackbox/core/system/awake-clock';
import type { RecorderLink } from './link.ts';
import type { Supervisor } from './supervisor.ts';

// These judge by what the wire shows, never by Codex's output: a silent run may be hard at work.

/** Ends a run that makes no model request. The clock starts when its input is complete; the first request stops it for good. */
export async function guardStart(
  supervisor: Supervisor,
  link: RecorderLink,
  limitMs: number,
  inputComplete: Promise<void>,
): Promise<void> {
  await inputComplete;
  afterAwake(limitMs, async () => {
    const work = await link.tell({});
    if (work?.first_request_at !== null || supervisor.lastExit !== null) return;
    const summary = `Codex was running but made no model request in ${formatDuration(limitMs)}.`;
    supervisor.stopFor(
      finding('no_first_request', {
        severity: 'stop',
        at: Date.now(),
        summary,
        evidence: { limit_ms: limitMs },
      }),
    );
  });
}

export function guardOutage(supervisor: Supervisor, link: RecorderLink, limitMs: number): void {
  let cancel: (() => void) | undefined;
  link.on('work', (work: RunWork) => {
    if (work.unreachable_since === null) {
      cancel?.();
      cancel = undefined;
    } else {
      // The recorder has the finding, with the host and the error.
      cancel ??= afterAwake(limitMs, () => supervisor.stop({ cause: 'upstream_unreachable' }));
    }
  });
}

export function capTime(supervisor: Supervisor, limitMs: number, describePhase: () => Promise<string>): void {
  afterAwake(limitMs, async () => supervisor.stopFor(timedOut(limitMs, await describePhase())));
}

function timedOut(limitMs: number, phase: string): Finding {
  const summary = `The run reached its limit of ${formatDuration(limitMs)} while ${phase}.`;
  return finding('timed_out', {
    severity: 'stop',
    at: Date.now(),
    summary,
    evidence: { limit_ms: limitMs, phase },
  });
}
