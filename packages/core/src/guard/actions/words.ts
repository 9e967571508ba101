import { escapePath, globSync } from 'tinyglobby';
import type { HereDoc, Word, WordPart } from 'unbash';
import type { Whereabouts } from './files.ts';
import { UNKNOWN } from './part.ts';

/** A word as its program gets it. */
export interface Argument {
  /** Without its quotes. What is known only at run time stands as it was written. */
  text: string;
  /** Which part of it, taken as a path, is known only at run time. */
  unknown: 'name' | 'folder' | null;
}

const QUOTED = new Set(['Literal', 'SingleQuoted', 'AnsiCQuoted']);
const MOST_ALTERNATIVES = 64;

export function literal(text: string): Argument {
  return { text, unknown: null };
}

/** Does what the shell does with `~`, braces and patterns, going by the files that are there now. */
export function expand(word: Word, { places, folders }: Whereabouts): Argument[] {
  const home = (text: string): string =>
    /^~(\/|$)/.test(word.text) ? places.userHome + text.slice(1) : text;
  const pieces = (word.parts ?? []).flatMap(piecesOf);
  const unknown = pieces.findLastIndex((piece) => !isPlain(piece) && !isExpandable(piece));
  if (unknown !== -1 || /^~[^/]/.test(word.text)) {
    const rest =
      unknown === -1
        ? word.value
        : pieces
            .slice(unknown + 1)
            .map(textIn)
            .join('');
    const isNamed = /\/[^/*?[{]+$/.test(rest);
    return [{ text: home(word.value), unknown: isNamed ? 'folder' : 'name' }];
  }
  if (pieces.every(isPlain)) return [literal(home(word.value))];

  const hasPattern = pieces.some(({ type }) => type === 'Glob');
  const spellings = spellingsOf(pieces);
  const isLost = hasPattern && folders.includes(UNKNOWN);
  if (spellings === null || isLost) return [{ text: home(word.value), unknown: 'name' }];

  return spellings.flatMap(({ text, pattern }) => {
    const found = hasPattern ? folders.flatMap((folder) => filesMatching(home(pattern), folder)) : [];
    return found.length > 0 ? found.map(literal) : [literal(home(text))];
  });
}

/** The text of a here-document. */
export function bodyOf({ body, delimiter }: HereDoc): Argument {
  if (delimiter?.quoted) return literal(body.text);
  const isKnown = (body.parts ?? []).every(isPlain);
  return { text: body.text.replace(/\\\n|\\([$`\\])/g, '$1'), unknown: isKnown ? null : 'name' };
}

function piecesOf(part: WordPart): readonly WordPart[] {
  return part.type === 'DoubleQuoted' || part.type === 'LocaleString' ? part.parts : [part];
}

function isPlain({ type }: WordPart): boolean {
  return QUOTED.has(type);
}

/** A pattern, or braces around a plain list. */
function isExpandable({ type, text }: WordPart): boolean {
  if (type === 'BraceExpansion') return /^\{[\w./-]*(,[\w./-]*)+\}$/.test(text);
  return type === 'Glob' && !/[$`'"]/.test(text);
}

function textIn(piece: WordPart): string {
  return 'value' in piece ? piece.value : piece.text;
}

/** One for each choice among the braces; `null` where those are too many. */
function spellingsOf(pieces: WordPart[]): { text: string; pattern: string }[] | null {
  let spellings = [{ text: '', pattern: '' }];
  for (const piece of pieces) {
    const choices = piece.type === 'BraceExpansion' ? piece.text.slice(1, -1).split(',') : [textIn(piece)];
    spellings = spellings.flatMap(({ text, pattern }) =>
      choices.map((choice) => ({
        text: text + choice,
        pattern: pattern + (piece.type === 'Glob' ? choice : escapePath(choice)),
      })),
    );
    if (spellings.length > MOST_ALTERNATIVES) return null;
  }
  return spellings;
}

function filesMatching(pattern: string, cwd: string): string[] {
  // To Bash, `**` is `*`.
  const plain = pattern.replace(/\*+/g, '*');
  const deep = plain.split('/').length;
  const absolute = plain.startsWith('/');
  return globSync(plain, { cwd, deep, absolute, onlyFiles: false, expandDirectories: false });
}
