import { messageOf } from '@blackbox/core/model/errors';
import type { Receipt } from '@blackbox/core/model/run';
import { formatOfFile } from '@blackbox/core/postmortem/formats';
import { loadPostmortem } from '@blackbox/core/postmortem/load';
import { renderPostmortem } from '@blackbox/core/postmortem/render';
import { writeOutputFile } from '@blackbox/core/runs/receipt-file';
import { turnsOfRun } from '@blackbox/core/store/runs';
import { openRecords } from '../records.ts';
import type { RunOptions } from './options.ts';

/** Writes `--report` and `--metrics-file`, and answers with what failed. A failure leaves the verdict as it is. */
export async function writeReports({ report, metricsFile }: RunOptions, receipt: Receipt): Promise<string[]> {
  const failures = [
    await attempt('--report', report, (path) => {
      const postmortem = loadPostmortem(openRecords(), receipt.session_id, Date.now(), receipt);
      return renderPostmortem(postmortem, formatOfFile(path));
    }),
    await attempt('--metrics-file', metricsFile, async () => {
      const { metricsOfRun } = await import('@blackbox/core/metrics/run-metrics');
      return metricsOfRun(receipt, turnsOfRun(openRecords(), receipt));
    }),
  ];
  return failures.filter((failure) => failure !== null);
}

async function attempt(
  flag: string,
  path: string | undefined,
  textFor: (path: string) => string | Promise<string>,
): Promise<string | null> {
  try {
    if (path !== undefined) writeOutputFile(path, await textFor(path));
    return null;
  } catch (error) {
    return `${flag} ${path} was not written: ${messageOf(error)}`;
  }
}
