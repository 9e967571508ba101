import { EXIT, UserError } from '@blackbox/core/model/errors';
import { closest, distance } from 'fastest-levenshtein';

const MOST_SLIPS = 2;

/** The name that `typed` is a slip for, or `null` where none is near. */
export function nameMeant(typed: string, names: string[]): string | null {
  const nearest = closest(typed, names);
  return distance(typed, nearest) <= MOST_SLIPS ? nearest : null;
}

/** Where unknown flags are taken for Codex's, a mistyped one of ours would pass in silence. */
export function refuseMistypedFlags(codexArgs: string[], ownFlags: string[]): void {
  for (const typed of codexArgs.filter((word) => word.startsWith('--'))) {
    const meant = nameMeant(typed, ownFlags);
    if (meant && meant !== typed)
      throw new UserError(`There is no flag ${typed}. Did you mean ${meant}?`, EXIT.usage);
  }
}
