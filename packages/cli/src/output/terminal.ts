import { createColors } from 'picocolors';

export type Colors = ReturnType<typeof createColors>;

// Control characters, and the marks that reorder text.
const NOT_TEXT = /[\p{Cc}\u200e\u200f\u202a-\u202e\u2066-\u2069\u2028\u2029]/gu;

export function colorsFor(stream: NodeJS.WriteStream): Colors {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  return createColors(
    !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== '0' : stream.isTTY === true && TERM !== 'dumb'),
  );
}

/** Recorded text on one line, with nothing in it that a terminal would act on. */
export function inert(text: string): string {
  return text.replace(NOT_TEXT, (character) => (/\s/.test(character) ? ' ' : '\ufffd'));
}

/** A message for the user. It goes to stderr, since stdout belongs to the result, or to Codex. */
export function say(message: string): void {
  write(process.stderr, messageText(message));
}

export function messageText(message: string): string {
  const prefix = colorsFor(process.stderr).dim('blackbox:');
  return message
    .split('\n')
    .map((line) => `${prefix} ${inert(line)}\n`)
    .join('');
}

export function print(text: string): void {
  write(process.stdout, `${text}\n`);
}

export function printJson(value: unknown): void {
  print(jsonText(value, process.stdout.isTTY ? 2 : 0));
}

/** JSON leaves some characters as they are that a terminal would act on. */
export function jsonText(value: unknown, indent = 0): string {
  const escaped = (character: string): string =>
    `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value, null, indent).replace(/[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g, escaped);
}

/** `null` where nothing says how wide the output may be. */
export function terminalWidth(): number | null {
  const stated = Math.floor(Number(process.env.COLUMNS));
  return stated > 0 ? stated : process.stdout.columns || null;
}

function write(stream: NodeJS.WriteStream, text: string): void {
  // A reader that has seen enough, as `head` does, is no error.
  if (stream.listenerCount('error') === 0) stream.on('error', () => {});
  stream.write(text);
}
