import { inert, jsonText } from '@blackbox/core/model/inert';
import { createColors } from 'picocolors';

export { inert, jsonText };

export type Colors = ReturnType<typeof createColors>;

export function colorsFor(stream: NodeJS.WriteStream): Colors {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  return createColors(
    !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== '0' : stream.isTTY === true && TERM !== 'dumb'),
  );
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

/** `null` where nothing says how wide the output may be. */
export function terminalWidth(): number | null {
  const stated = Math.floor(Number(process.env.COLUMNS));
  return stated > 0 ? stated : process.stdout.columns || null;
}

export function write(stream: NodeJS.WriteStream, text: string): void {
  // A reader that has seen enough, as `head` does, is no error.
  if (stream.listenerCount('error') === 0) stream.on('error', () => {});
  stream.write(text);
}
