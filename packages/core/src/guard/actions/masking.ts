import { type Action, PATCH_TOOL, textOf } from '../../model/action.ts';
import { asObject, isObject } from '../../model/json.ts';
import { maskSecrets } from '../../privacy/secrets.ts';

/** A bare word, since a shell would take brackets for a pattern. */
const MASK = 'REDACTED';
const ADDED_LINES = /(?:^\+.*\n?)+/gm;

export function maskedInput(action: Action): unknown {
  if (action.tool !== PATCH_TOOL) return maskedValue(action.input, '');
  // A patch's other lines must still match the file.
  const command = textOf(action).replace(ADDED_LINES, (lines) => maskSecrets(lines, MASK));
  return { ...asObject(action.input), command };
}

/** For a person's eyes: every secret is masked, wherever it stands. */
export function shownText(action: Action): string {
  return textOf({ ...action, input: maskedValue(action.input, '') });
}

function maskedValue(value: unknown, key: string): unknown {
  if (Array.isArray(value)) return value.map((item) => maskedValue(item, key));
  if (isObject(value))
    return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, maskedValue(item, name)]));
  if (typeof value !== 'string') return value;

  // Its key can be all that marks a value as secret.
  const label = /^[\w-]{1,40}$/.test(key) ? `${maskSecrets(key, MASK)}=` : '';
  return maskSecrets(label + value, MASK).slice(label.length);
}
