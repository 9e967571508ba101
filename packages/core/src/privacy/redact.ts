import type { IncomingHttpHeaders } from 'node:http';
import { withoutUrlSecrets } from './urls.ts';

export const MASK = '[redacted]';

const MESSAGE_LIMIT = 300;
const NAME_LIMIT = 100;
const SHORTEST_SECRET = 6;
/** Headers that describe a request. Any other may be a credential, since providers name their own. */
const PLAIN_HEADER =
  /^(host|accept.*|content-.*|connection|upgrade|user-agent|originator|version|openai-beta)$/;

/** What a message from outside must not repeat. */
export interface Confidences {
  credentials: string[];
  /** The newest part of the conversation, which some servers quote in their errors. */
  conversation: string;
}

export const NO_CONFIDENCES: Confidences = { credentials: [], conversation: '' };

export function credentialsIn(headers: IncomingHttpHeaders, url: URL): string[] {
  const values = Object.entries(headers).flatMap(([name, value]) =>
    PLAIN_HEADER.test(name) ? [] : (value ?? []),
  );
  return [...values, ...url.searchParams.values(), url.username, url.password]
    .flatMap((value) => [value, ...value.split(/[\s;=]+/)])
    .filter((value) => value.length >= SHORTEST_SECRET && value !== 'Bearer');
}

/** An error message from outside, made fit to keep: no credential, no quoted content, one short line. */
export function redactMessage(message: string, { credentials, conversation }: Confidences): string {
  let text = message.slice(0, 20 * MESSAGE_LIMIT);
  for (const credential of credentials) text = text.replaceAll(credential, MASK);

  text = withoutUrlSecrets(text)
    .replace(/\s+/g, ' ')
    // Validation errors dump the offending input, as JSON or as Python.
    .replace(/\[?\{.*/, MASK)
    .replace(/(?<!\w)(["'`])(.*?)(\1(?!\w)|$)/g, (quoted, _mark, inner) => (isName(inner) ? quoted : MASK))
    .replace(/\b(bearer|password|secret|token|key)([=:] ?| (?=\S*\d))[^\s,;]{6,}/gi, `$1$2${MASK}`)
    .replace(/[\w*+=-]{12,}/g, (word) => (looksSecret(word) ? MASK : word));
  return withoutEchoes(text.slice(0, MESSAGE_LIMIT), conversation).trim();
}

/** A name that came from outside, such as a model's or a tool's, cut to a length that no real one has. */
export function shortName(name: string): string {
  return name.slice(0, NAME_LIMIT);
}

/** The name of a parameter, a model or a setting, which is what makes an error useful. */
function isName(text: string): boolean {
  return /^[a-z][a-z0-9_.[\]:/-]{0,47}$/.test(text) || /^\w{1,24} = "\w{1,16}"$/.test(text);
}

function looksSecret(word: string): boolean {
  return /^(sk|rk|pk|gh[a-z]|xox[a-z])[-_]|^eyJ|\*{3}/.test(word) || /(?=[a-z]*\d)[a-z\d]{20}/i.test(word);
}

/** Masks each run of three words, and each unusual word, that also stands in the conversation. */
function withoutEchoes(text: string, conversation: string): string {
  const words = text.split(' ');
  const bare = (phrase: string): string => phrase.replace(/^\W+|\W+$/g, '');
  const echoed = words.map(
    (word) => /^(?![A-Z]?[a-z_]+$).{8,}|.{20,}/.test(bare(word)) && conversation.includes(bare(word)),
  );

  for (let start = 0; start + 3 <= words.length; start += 1) {
    const phrase = bare(words.slice(start, start + 3).join(' '));
    if (phrase && conversation.includes(phrase)) echoed.fill(true, start, start + 3);
  }
  return words.flatMap((word, index) => (echoed[index] ? (echoed[index - 1] ? [] : MASK) : word)).join(' ');
}
