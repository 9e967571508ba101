import { isObject } from '../model/json.ts';
import { MASK } from './redact.ts';
import { SECRET_NAME, type Span, secretShapesIn } from './secret-shapes.ts';

const ESCAPE = /\\(?:u[\da-fA-F]{4}|["'\\/nrt])/g;
const ESCAPED: Record<string, string> = { n: '\n', r: '\r', t: '\t' };
// A script that passes JSON to a command that writes JSON.
const DEEPEST_ESCAPING = 3;

interface Search {
  /** Also masks what is only likely to be a secret. For text that is kept, and never for text that will run. */
  isEager?: boolean;
  /** Masked wherever they stand, whatever they look like. */
  known?: string[];
}

/** Replaces what looks like a key, a token or a password. It sees through JSON's escapes, and leaves JSON valid. */
export function maskSecrets(text: string, mask: string, search: Search = {}): string {
  const spans = secretsIn(text, search, DEEPEST_ESCAPING).sort(([left], [right]) => left - right);
  let masked = '';
  let done = 0;
  for (const [start, end] of spans) {
    if (start >= done) masked += text.slice(done, start) + mask;
    done = Math.max(done, end);
  }
  return masked + text.slice(done);
}

/** A JSON value made fit to keep. A field with a name such as `password` loses its text whole. */
export function withoutSecrets(value: unknown, known: string[]): unknown {
  if (typeof value === 'string') return maskSecrets(value, MASK, { isEager: true, known });
  if (Array.isArray(value)) return value.map((item) => withoutSecrets(item, known));
  if (!isObject(value)) return value;

  return Object.fromEntries(
    Object.entries(value).map(([name, field]) => [
      withoutSecrets(name, known),
      typeof field === 'string' && SECRET_NAME.test(name) ? MASK : withoutSecrets(field, known),
    ]),
  );
}

function secretsIn(text: string, search: Search, depth: number): Span[] {
  const { isEager = false, known = [] } = search;
  const spans = [...secretShapesIn(text, isEager), ...known.flatMap((secret) => placesOf(secret, text))];
  const plain = depth > 0 && text.includes('\\') ? text.replace(ESCAPE, characterOf) : text;
  const within = plain === text ? [] : secretsIn(plain, search, depth - 1);
  if (within.length === 0) return spans;

  const origins = originsOf(text, plain.length);
  return spans.concat(within.map(([start, end]): Span => [origins[start] ?? 0, origins[end] ?? text.length]));
}

function placesOf(secret: string, text: string): Span[] {
  const spans: Span[] = [];
  if (secret === '') return spans;
  for (let at = text.indexOf(secret); at !== -1; at = text.indexOf(secret, at + secret.length))
    spans.push([at, at + secret.length]);
  return spans;
}

function characterOf(sequence: string): string {
  const code = sequence.slice(1);
  return code.length > 1 ? String.fromCharCode(Number.parseInt(code.slice(1), 16)) : (ESCAPED[code] ?? code);
}

/** For each character of the unescaped text, where it begins in the escaped one. */
function originsOf(text: string, plainLength: number): Uint32Array {
  const lengths = new Map([...text.matchAll(ESCAPE)].map((match) => [match.index, match[0].length]));
  const origins = new Uint32Array(plainLength);
  for (let index = 0, at = 0; index < plainLength; index += 1, at += lengths.get(at) ?? 1)
    origins[index] = at;
  return origins;
}
