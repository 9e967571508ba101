import { EXIT, UserError } from '@blackbox/core/model/errors';
import type { Receipt } from '@blackbox/core/model/run';
import { isSuccess } from '@blackbox/core/runs/verdict';
import { readNamedFile } from './named-file.ts';

export interface PlanItem {
  label: string;
  /** `missing` has no run at all, `failed` none that succeeded, `repeated` more than one that did. */
  outcome: 'done' | 'missing' | 'failed' | 'repeated';
  /** The latest first. */
  runs: Receipt[];
}

/** One label a line. Blank lines, and space around a label, do not count. */
export function readPlan(path: string): string[] {
  const text = readNamedFile('plan', path);
  const labels = new Set(
    text
      .split(/[\r\n]+/)
      .map(plainLabel)
      .filter(Boolean),
  );
  if (labels.size === 0)
    throw new UserError(`The plan ${path} is empty. Write one label a line.`, EXIT.usage);
  return [...labels];
}

export function checkPlan(labels: string[], receipts: Receipt[]): PlanItem[] {
  const byLabel = new Map(labels.map((label) => [label, [] as Receipt[]]));
  for (const receipt of receipts) byLabel.get(plainLabel(receipt.label ?? ''))?.push(receipt);

  return [...byLabel].map(([label, runs]) => {
    const successes = runs.filter(({ verdict }) => isSuccess(verdict)).length;
    if (successes > 0) return { label, runs, outcome: successes === 1 ? 'done' : 'repeated' };
    return { label, runs, outcome: runs.length === 0 ? 'missing' : 'failed' };
  });
}

function plainLabel(text: string): string {
  return text.trim().normalize();
}
