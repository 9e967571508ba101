import { readTextIfPresent } from '@blackbox/core/home/files';
import { EXIT, messageOf, UserError } from '@blackbox/core/model/errors';

const WANTED = {
  plan: 'Name a file with one label a line.',
  receipt: 'Name a file that `run --receipt` wrote, or a folder of them.',
};

/** The text of a file that was named on the command line. */
export function readNamedFile(kind: 'plan' | 'receipt', path: string): string {
  let text: string | null;
  try {
    text = readTextIfPresent(path);
  } catch (error) {
    throw new UserError(`Cannot read the ${kind} ${path}: ${messageOf(error)}.`, EXIT.usage);
  }
  if (text === null) throw new UserError(`There is no ${kind} at ${path}. ${WANTED[kind]}`, EXIT.usage);
  // A receipt can quote output that was no text, so a replacement character proves nothing there.
  if (text.includes('\0') || (kind === 'plan' && text.includes('\ufffd')))
    throw new UserError(`The ${kind} ${path} is not UTF-8 text. Save it again as UTF-8.`, EXIT.usage);
  return text;
}
