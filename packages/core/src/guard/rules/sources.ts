import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expandTilde } from '../../home/paths.ts';
import { codeOf, EXIT, messageOf, UserError } from '../../model/errors.ts';

export interface RuleSource {
  /** A pack's name, or a file's path as it was given. */
  name: string;
  text: string;
}

/** A pack's name or a file's path, and the folder that a relative one starts from. */
export interface RuleWish {
  name: string;
  from: string;
}

const PACKS = ['destructive', 'secrets'];
const ALWAYS = 'blackbox';

/** The build puts these files beside the code, as they are in the source. */
function shipped(file: string): string {
  return readFileSync(new URL(`./${file}`, import.meta.url), 'utf8');
}

export function schemaText(): string {
  return shipped('schema.cedarschema');
}

/** What is named twice counts once. */
export function readSources(wishes: RuleWish[]): RuleSource[] {
  const sources = [...wishes.map(readSource), { name: ALWAYS, text: shipped(`${ALWAYS}.cedar`) }];
  return sources.filter(({ text }, index) => sources.findIndex((other) => other.text === text) === index);
}

function readSource({ name, from }: RuleWish): RuleSource {
  if (PACKS.includes(name)) return { name, text: shipped(`${name}.cedar`) };
  const path = resolve(from, expandTilde(name));
  try {
    const text = new TextDecoder().decode(readFileSync(path));
    if (text.includes('\0')) throw new Error('it is not UTF-8 text');
    return { name, text: text.replace(/\r\n?/g, '\n') };
  } catch (error) {
    const reasons: Record<string, string> = { ENOENT: `there is no ${path}`, EISDIR: `${path} is a folder` };
    throw new UserError(
      `Cannot read the rules "${name}": ${reasons[codeOf(error) ?? ''] ?? messageOf(error)}. ` +
        `Name a Cedar file saved as UTF-8, or a pack: ${PACKS.join(' or ')}.`,
      EXIT.usage,
    );
  }
}
