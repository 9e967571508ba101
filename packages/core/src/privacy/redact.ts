import type { IncomingHttpHeaders } from 'node:http';
import { unescape as decodePercents } from 'node:querystring';
import { echoesIn } from './echoes.ts';
import { withoutUrlSecrets } from './urls.ts';

export const MASK = '[redacted]';

const MESSAGE_LIMIT = 300;
const READ_LIMIT = 4 * MESSAGE_LIMIT;
const NAME_LIMIT = 100;
const SHORTEST_SECRET = 6;
/** Headers that describe a request. Any other may be a credential, since providers name their own. */
const PLAIN_HEADER =
  /^(host|accept.*|content-.*|connection|upgrade|user-agent|originator|version|openai-beta|x-codex-routing-hint)$/;

/** What a message from outside must not repeat. */
export interface Confidences {
  credentials: string[];
  /** The newest parts of the conversation, as JSON text. Some servers quote it in their errors. */
  conversation: string;
}

export const NO_CONFIDENCES: Confidences = { credentials: [], conversation: '' };

export function credentialsIn(headers: IncomingHttpHeaders, url: URL): string[] {
  const values = Object.entries(headers).flatMap(([name, value]) =>
    PLAIN_HEADER.test(name) ? [] : (value ?? []),
  );
  const userinfo = [url.username, url.password].flatMap((part) => [part, decodePercents(part)]);
  return [...values, ...url.searchParams.values(), ...userinfo]
    .flatMap((value) => [value, ...value.split(/[\s;=]+/), ...partsOfToken(value)])
    .filter((value) => value.length >= SHORTEST_SECRET && value !== 'Bearer')
    .sort((left, right) => right.length - left.length);
}

/** An error message from outside, made fit to keep: no credential, no quoted content, one short line. */
export function redactMessage(message: string, { credentials, conversation }: Confidences): string {
  let text = withoutDump(message);
  for (const credential of credentials) text = text.replaceAll(credential, MASK);
  text = withoutUrlSecrets(text.slice(0, READ_LIMIT));
  for (const { start, end } of echoesIn(text, conversation).reverse()) {
    text = text.slice(0, start) + MASK + text.slice(end);
  }

  return text
    .replace(/\s+/g, ' ')
    .replace(/(?<!\w)(model )?(["'`])(.*?)(\2(?!\w)|$)/gi, (quoted, model = '', _mark, inner) =>
      isName(inner, model !== '') ? quoted : model + MASK,
    )
    .replace(/\b(bearer|password|secret|token|key)([=:] ?| (?=\S*\d))[^\s,;]{6,}/gi, `$1$2${MASK}`)
    .replace(/[\w*+=-]{12,}/g, (word) => (looksSecret(word) ? MASK : word))
    .slice(0, MESSAGE_LIMIT)
    .trim();
}

/** A name that came from outside, such as a model's or a tool's, cut to a length that no real one has. */
export function shortName(name: string): string {
  return name.slice(0, NAME_LIMIT);
}

/** A login token is a JWT, of which a server may quote one part. */
function partsOfToken(value: string): string[] {
  return value.includes('eyJ') ? value.split(/[\s.]/) : [];
}

/**
 * Validation errors dump the offending input, as JSON or as Python, and llama.cpp quotes the output that it
 * could not parse. Of a dump from vLLM, the reason is kept.
 */
function withoutDump(message: string): string {
  const start = message.search(/\[?\{|(?<= at pos \d{1,9}: )/);
  if (start === -1) return message;
  const reason = /^[^{]*\{'type': '\w+', 'loc': \([^{]*?\), 'msg': '([^']*)'/.exec(
    message.slice(0, READ_LIMIT),
  );
  return message.slice(0, start) + (reason ? `${reason[1]} ` : '') + MASK;
}

/** The name of a parameter, a model or a setting, which is what makes an error useful. */
function isName(text: string, isOfModel: boolean): boolean {
  if (isOfModel) return /^[\w.:/-]{1,80}$/.test(text);
  return /^[a-z][a-z0-9_.[\]:/-]{0,47}$/.test(text) || /^\w{1,24} = "\w{1,16}"$/.test(text);
}

function looksSecret(word: string): boolean {
  return /^(sk|rk|pk|gh[a-z]|xox[a-z])[-_]|^eyJ|\*{3}/.test(word) || /(?=[a-z]*\d)[a-z\d]{20}/i.test(word);
}
