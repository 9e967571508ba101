import { LOCAL_ZONE } from '@blackbox/core/model/calendar';
import { readAge, readCount, readDollars, readDuration } from '@blackbox/core/model/quantities';
import { readWhen, WHEN_RULE } from '@blackbox/core/model/when';
import { InvalidArgumentError } from 'commander';

// Flags are checked here, once, so that commands get values of the right type.

export const JSON_FLAG = ['--json', 'print JSON'] as const;
export const SESSION_ARGUMENT = [
  '[session]',
  "an id, the start of one, or `last`, which prefers this project's",
  'last',
] as const;

export interface JsonOption {
  json?: boolean;
}

export function count(text: string): number {
  return readCount(text) ?? reject('It must be a whole number, such as 20, 500k or 2m.');
}

export function httpUrl(text: string): string {
  return /^https?:\/\//.test(text) && URL.canParse(text)
    ? text
    : reject('It must be a URL that starts with http:// or https://.');
}

export function positiveCount(text: string): number {
  return count(text) || reject('It must be at least 1.');
}

/** In milliseconds. */
export function duration(text: string): number {
  return readDuration(text) || reject('It must be a duration above zero, such as 90s, 5m or 2h.');
}

/** In milliseconds. */
export function age(text: string): number {
  return readAge(text) ?? reject('It must be a duration with its unit, such as 90d or 3mo.');
}

export function dollars(text: string): number {
  return readDollars(text) ?? reject('It must be dollars, such as 5 or 0.50.');
}

export function repeated(text: string, earlier: string[]): string[] {
  return [...earlier, text];
}

/** `choices` is for shell completion. */
export function oneOf<Name extends string>(
  names: readonly Name[],
): ((text: string) => Name) & { choices: readonly Name[] } {
  const read = (text: string): Name =>
    names.find((name) => name === text.toLowerCase()) ?? reject(`It must be one of ${names.join(', ')}.`);
  return Object.assign(read, { choices: names });
}

/** Epoch milliseconds, from a local date or time, or from a duration before now. */
export function instant(text: string): number {
  return readWhen(text, 'start', LOCAL_ZONE, Date.now()) ?? reject(WHEN_RULE);
}

function reject(message: string): never {
  throw new InvalidArgumentError(message);
}
