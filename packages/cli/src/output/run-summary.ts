import { appendFileSync } from 'node:fs';
import { messageOf } from '@blackbox/core/model/errors';
import type { Finding } from '@blackbox/core/model/finding';
import { formatCost, formatCount, formatDuration, plural } from '@blackbox/core/model/format';
import { markdownText } from '@blackbox/core/model/markdown';
import type { Receipt } from '@blackbox/core/model/run';

const MOST_OTHER_FINDINGS = 3;

/** What a run closes with: the verdict and what it took, then the cause and what to do about it. */
export function summaryOf(receipt: Receipt, codexError: string | null): string {
  const details = detailsOf(receipt);
  const isExplained = receipt.cause !== null || receipt.verdict !== 'failed';
  const ownWords = codexError && !isExplained ? [`Codex said: ${codexError}`] : [];
  return [headline(receipt), ...ownWords, ...details, ...captureLines(receipt)].join('\n');
}

/** In a GitHub Actions job, the same goes on the job's page. */
export function addToStepSummary(receipt: Receipt, say: (message: string) => void): void {
  const path = process.env.GITHUB_STEP_SUMMARY;
  if (!path) return;
  const title = `**Codex${receipt.label ? ` (${markdownText(receipt.label)})` : ''}:** ${markdownText(headline(receipt))}`;
  const details = detailsOf(receipt).map((line) => `- ${markdownText(line)}\n`);
  try {
    appendFileSync(path, `\n${title}\n\n${details.join('')}`);
  } catch (error) {
    say(`Cannot add to $GITHUB_STEP_SUMMARY: ${messageOf(error)}.`);
  }
}

function headline({ verdict, cause, exit_code, totals, timings, verification, session_id }: Receipt): string {
  return [
    `${verdict}${cause ? ` (${cause})` : ''}${exit_code ? `, exit ${exit_code}` : ''}`,
    verification && verification.attempts > 1 && plural(verification.attempts, 'attempt'),
    `${formatCount(totals.total_tokens)} tokens in ${plural(totals.turns, 'turn')}`,
    totals.total_tokens > 0 && formatCost(totals),
    formatDuration(timings.total_ms),
    session_id && `session ${session_id}`,
  ]
    .filter(Boolean)
    .join(' · ');
}

function captureLines({ capture, totals }: Receipt): string[] {
  if (!capture) return [];
  const { pairs, missing, folder, problems } = capture;
  const count =
    missing > 0 ? `${formatCount(pairs)} of ${plural(totals.turns, 'turn')}` : plural(pairs, 'turn');
  return [`Captured ${count} in ${folder}`, ...problems];
}

function detailsOf({ findings, cause }: Receipt): string[] {
  const deciding = findings.find((found) => found.cause === cause);
  const isNotable = (found: Finding): boolean =>
    found !== deciding && (found.severity !== 'info' || found.cause === 'recorder_restarted');
  const others = findings.filter(isNotable).slice(0, MOST_OTHER_FINDINGS);
  return [
    ...(deciding ? [deciding.summary, `Next: ${deciding.next_action}`] : []),
    ...others.map((found) => `${found.cause}${found.active ? '' : ' (past)'}: ${found.summary}`),
  ];
}
