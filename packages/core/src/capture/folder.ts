import { statSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../home/files.ts';
import { sumOf } from '../model/lists.ts';
import type { Capture } from '../model/run.ts';
import type { Turn } from '../model/turn.ts';

// The captures folder holds a folder for each run, and that holds two files for each turn.

export type Side = 'request' | 'response';

/** Ends the name of a file that passed the cap, and so is no longer JSON. */
export const CUT = '.cut';

/** Turn ids grow with time, also across a restart, so the files list in order. */
export function fileName({ id, purpose }: Pick<Turn, 'id' | 'purpose'>, side: Side): string {
  return `${id}${purpose === 'prewarm' ? '.prewarm' : ''}.${side}.json`;
}

/** Prewarms are left out, as they are from a run's turns. */
export function countPairs(folder: string): Pick<Capture, 'pairs' | 'cut'> {
  const names = new Set(namesIn(folder));
  const has = (name: string): boolean => names.has(name) || names.has(name + CUT);
  const ids = [...names].flatMap((name) => /^(\d+)\.request\.json(\.cut)?$/.exec(name)?.[1] ?? []);
  return {
    pairs: ids.filter((id) => has(`${id}.response.json`)).length,
    cut: [...names].filter((name) => name.endsWith(CUT)).length,
  };
}

export function bytesOfAll(captures: string): number {
  const paths = namesIn(captures).flatMap((run) =>
    namesIn(join(captures, run)).map((name) => join(captures, run, name)),
  );
  return sumOf(paths, (path) => statSync(path, { throwIfNoEntry: false })?.size ?? 0);
}
