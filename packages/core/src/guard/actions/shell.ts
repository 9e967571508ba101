import { basename, isAbsolute, resolve } from 'node:path';
import { type AndOr, type Command, forEachChild, parse, type Redirection, type SyntaxNode } from 'unbash';
import { fileParts, patchParts, type Whereabouts } from './files.ts';
import { codePart, type Part, UNKNOWN } from './part.ts';
import { pathsIn, programPart } from './program.ts';
import { type Argument, bodyOf, expand, literal } from './words.ts';
import { type Inner, innerOf } from './wrappers.ts';

interface Scope extends Whereabouts {
  /** The text being read. */
  source: string;
  wrappers: string[];
  /** Gathers what is found. */
  parts: Part[];
}

const MOST_WRAPPERS = 16;
const MOST_FOLDERS = 8;
const SUBSHELLS = new Set(['Subshell', 'CommandExpansion', 'ProcessSubstitution']);

/** Every program, file and unreadable stretch of a command, whether or not its branch would be taken. */
export function shellParts(source: string, whereabouts: Whereabouts): Part[] {
  const scope: Scope = { ...whereabouts, source, wrappers: [], parts: [] };
  visit(parse(source), scope);
  return scope.parts;
}

function visit(node: SyntaxNode, outer: Scope): void {
  const scope = SUBSHELLS.has(node.type) ? { ...outer } : outer;
  const isUnparsed = node.type === 'Script' ? node.errors?.length : 'script' in node && !node.script;
  if (isUnparsed) scope.parts.push(codePart('unparsed', scope.source));

  if (node.type === 'AndOr') visitChain(node, scope);
  else forEachChild(node, (child) => visit(child, scope));

  if (node.type === 'Command') readCommand(node, scope);
  if (node.type !== 'Redirect' || !node.target) return;
  if (node.operator.endsWith('&') && /^(\d+-?|-)$/.test(node.target.text)) return;
  const action = node.operator === '<' || node.operator === '<&' ? 'read' : 'write';
  for (const target of expand(node.target, scope)) add(scope, fileParts(action, target, '', scope));
}

/** After `cd X &&`, the folder is X for certain. Anywhere else the `cd` may have failed, or been skipped. */
function visitChain({ commands, operators }: AndOr, scope: Scope): void {
  const isCertain = operators.every((operator) => operator === '&&');
  const chain = { ...scope };
  for (const command of commands) {
    const moved = isCertain && command.type === 'Command' && destinations(wordsOf(command, chain), chain);
    visit(command, chain);
    if (moved) chain.folders = moved;
    widen(scope, chain.folders);
  }
}

function readCommand(command: Command, scope: Scope): void {
  const input = command.redirects
    .map((redirect) => inputOf(redirect, scope))
    .findLast((text) => text !== undefined);
  readWords(wordsOf(command, scope), input ?? null, scope);
}

function wordsOf({ name, args }: Command, scope: Scope): Argument[] {
  return (name ? [name, ...args] : []).flatMap((word) =>
    word.type === 'Word' ? expand(word, scope) : [literal(word.text)],
  );
}

/** `null` for input from a file; `undefined` where the redirection is not of input. */
function inputOf(redirect: Redirection, scope: Scope): Argument | null | undefined {
  if (redirect.descriptor && !('value' in redirect.descriptor && redirect.descriptor.value === 0)) return;
  if (redirect.type === 'HereDoc') return bodyOf(redirect);
  if (redirect.type === 'HereString') return redirect.target && expand(redirect.target, scope)[0];
  return redirect.operator.startsWith('<') ? null : undefined;
}

function readWords(words: Argument[], input: Argument | null, scope: Scope): void {
  const [program, ...args] = words;
  if (!program) return;
  const name = program.unknown === 'name' ? UNKNOWN : basename(program.text);
  if (name === UNKNOWN) scope.parts.push(codePart('dynamic', words.map(({ text }) => text).join(' ')));

  const inner = innerOf(name, args, input);
  scope.parts.push(programPart(name, args, scope.wrappers));
  // A wrapper's arguments are the inner program's, and are seen as that one's.
  if (name === 'find' || inner.every(({ type }) => type === 'code')) {
    for (const path of args.flatMap(pathsIn)) add(scope, fileParts('mention', path, name, scope));
  }
  for (const each of inner) readInner(each, input, name, scope);
  widen(scope, destinations(words, scope) ?? []);
}

function readInner(inner: Inner, input: Argument | null, wrapper: string, outer: Scope): void {
  const scope = { ...outer, wrappers: [...outer.wrappers, wrapper] };
  if (scope.wrappers.length > MOST_WRAPPERS) {
    scope.parts.push(codePart('unparsed', scope.source));
  } else if (inner.type === 'code') {
    scope.parts.push(codePart(inner.kind, inner.text));
  } else if (inner.type === 'command') {
    readWords(inner.words, input, inner.moves ? { ...scope, folders: [UNKNOWN] } : scope);
  } else {
    const { text, unknown } = inner.source;
    if (unknown !== null) scope.parts.push(codePart('dynamic', text));
    scope.source = text;
    if (inner.type === 'patch') add(scope, patchParts(text, scope));
    else visit(parse(text), scope);
  }
  // `eval` and `command` run in the same shell.
  widen(outer, scope.folders);
}

/** `null` where the command does not change the folder. */
function destinations([program, ...args]: Argument[], { folders, places }: Scope): string[] | null {
  if (program?.text === 'popd') return [UNKNOWN];
  if (program?.text !== 'cd' && program?.text !== 'pushd') return null;

  const { text, unknown } = args.find((word) => !/^-[-LPe]/.test(word.text)) ?? literal(places.userHome);
  if (unknown !== null || text === '-') return [UNKNOWN];
  return folders.map((folder) => (folder === UNKNOWN && !isAbsolute(text) ? UNKNOWN : resolve(folder, text)));
}

function widen(scope: Scope, more: string[]): void {
  const folders = [...new Set([...scope.folders, ...more])];
  scope.folders = folders.length > MOST_FOLDERS ? [UNKNOWN] : folders;
}

function add({ parts }: Scope, found: Part[]): void {
  for (const part of found) parts.push(part);
}
