import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { EXIT, UserError } from '@blackbox/core/model/errors';
import { asArray, asObject, isObject, parseJson } from '@blackbox/core/model/json';
import { type Receipt, VERDICTS } from '@blackbox/core/model/run';
import { readNamedFile } from './named-file.ts';

/** From receipt files, the output of `runs --json`, or folders of either. A run that was gathered twice counts once. */
export function readReceipts(paths: string[]): Receipt[] {
  const receipts = paths.flatMap(filesAt).flatMap(receiptsIn);
  const unique = new Map(receipts.map((receipt) => [receipt.run_id, receipt]));
  return [...unique.values()].sort(
    (left, right) => Date.parse(right.started_at) - Date.parse(left.started_at),
  );
}

function filesAt(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  const names = readdirSync(path, { recursive: true, encoding: 'utf8' });
  return names.filter((name) => name.endsWith('.json')).map((name) => join(path, name));
}

function receiptsIn(path: string): Receipt[] {
  const value = parseJson(readNamedFile('receipt', path));
  const candidates = 'runs' in asObject(value) ? asArray(asObject(value).runs) : [value];
  const [field] = candidates.flatMap(faultyFields);
  if (field === undefined) return candidates as Receipt[];

  const reason = value === undefined ? 'it is not JSON, or is cut short' : `its ${field} is missing or wrong`;
  throw new UserError(
    `${path} is not a receipt: ${reason}. \`blackbox run --receipt FILE\` writes one.`,
    EXIT.usage,
  );
}

function faultyFields(value: unknown): string[] {
  const { schema, run_id, started_at, verdict, label, totals, timings } = asObject(value);
  const checks = {
    schema: schema === 1,
    run_id: typeof run_id === 'string',
    started_at: typeof started_at === 'string' && !Number.isNaN(Date.parse(started_at)),
    label: typeof (label ?? '') === 'string',
    verdict: VERDICTS.some((known) => known === verdict),
    totals: isObject(totals),
    timings: isObject(timings),
  };
  return Object.entries(checks).flatMap(([field, isSound]) => (isSound ? [] : field));
}
