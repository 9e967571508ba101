import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { readTextIfPresent } from '@blackbox/core/home/files';
import { EXIT, UserError } from '@blackbox/core/model/errors';
import { asArray, asObject, isObject, parseJson } from '@blackbox/core/model/json';
import { type Receipt, VERDICTS } from '@blackbox/core/model/run';

/** From receipt files, the output of `runs --json`, or folders of either. A run that was gathered twice counts once. */
export function readReceipts(paths: string[]): Receipt[] {
  const receipts = paths.flatMap(filesAt).flatMap(receiptsIn);
  const unique = new Map(receipts.map((receipt) => [receipt.run_id, receipt]));
  return [...unique.values()].sort((left, right) => right.started_at.localeCompare(left.started_at));
}

function filesAt(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  const names = readdirSync(path, { recursive: true, encoding: 'utf8' });
  return names.filter((name) => name.endsWith('.json')).map((name) => join(path, name));
}

function receiptsIn(path: string): Receipt[] {
  const text = readTextIfPresent(path);
  if (text === null) throw new UserError(`There is no receipt at ${path}.`, EXIT.usage);
  const value = parseJson(text);
  const candidates = 'runs' in asObject(value) ? asArray(asObject(value).runs) : [value];
  if (candidates.every(isReceipt)) return candidates;
  throw new UserError(`${path} is not a receipt. \`blackbox run --receipt FILE\` writes one.`, EXIT.usage);
}

function isReceipt(value: unknown): value is Receipt {
  const { schema, run_id, started_at, verdict, label, totals, timings } = asObject(value);
  return (
    schema === 1 &&
    [run_id, started_at, label ?? ''].every((text) => typeof text === 'string') &&
    VERDICTS.some((known) => known === verdict) &&
    isObject(totals) &&
    isObject(timings)
  );
}
