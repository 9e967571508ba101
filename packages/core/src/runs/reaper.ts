import { finding } from '../model/finding.ts';
import { formatCount } from '../model/format.ts';
import type { Run } from '../model/run.ts';
import type { EndReport } from '../recorder/protocol.ts';
import { endTree } from './process-tree.ts';

/** Ends what a run's dead supervisor left behind, and reports the end in its place. */
export async function reap(run: Run): Promise<EndReport> {
  const count = await endTree(run.id, run.processes);
  const at = Date.now();
  const lost = finding('supervisor_lost', {
    severity: 'stop',
    at,
    summary: `\`blackbox run\` was killed before its verdict. Processes left behind, and now ended: ${formatCount(count)}.`,
    evidence: { supervisor_pid: run.supervisor.pid, processes_ended: count },
  });

  return {
    findings: [lost],
    end: {
      codex_exit_code: null,
      codex_signal: null,
      interrupted_by: null,
      stopped_for: 'supervisor_lost',
      verification: null,
      first_byte_ms: null,
      total_ms: at - run.started_at,
    },
  };
}
