import { stripVTControlCharacters } from 'node:util';
import { asObject, asText, parseJson } from '@blackbox/core/model/json';

const ERROR_LINE = /^(error|fatal)\b/i;
const CHATTER = /^(warning\b|- To |Reading (additional input|prompt) from stdin)/i;
const BANNER = /^OpenAI Codex v/;
const LONGEST = 600;

/** Codex's own error, from the end of what it printed; `null` where there is only its banner and the conversation. */
export function errorIn(stderr: string, stdout: string): string | null {
  const lines = linesOf(stderr);
  // Before the banner, all that Codex prints is its own. After it, lines can be the prompt's or a tool's.
  const hasBanner = lines.some((line) => BANNER.test(line));
  const last = lines.findLastIndex((line) => (hasBanner ? /^ERROR: /.test(line) : ERROR_LINE.test(line)));

  if (last !== -1) {
    const first = lines[last]?.replace(/^error: */i, '') ?? '';
    // A config error names its file on one line and the mistake on the next.
    return unwrapped(first.endsWith(':') ? `${first} ${lines[last + 1] ?? ''}` : first).slice(0, LONGEST);
  }
  const event = linesOf(stdout)
    .map(parseJson)
    .map(asObject)
    .findLast(({ type }) => type === 'error');
  const message =
    asText(event?.message) ?? (hasBanner ? null : lines.findLast((line) => !CHATTER.test(line)));
  return message ? unwrapped(message).slice(0, LONGEST) : null;
}

function linesOf(text: string): string[] {
  return stripVTControlCharacters(text)
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
}

/** Codex prints some upstream errors as the JSON that they came in. */
function unwrapped(message: string): string {
  return asText(asObject(asObject(parseJson(message)).error).message) ?? message;
}
