import type { CodeKind } from './part.ts';
import { type Argument, literal } from './words.ts';

/** What a program goes on to run. */
export type Inner =
  | { type: 'command'; words: Argument[]; moves: boolean }
  | { type: 'script' | 'patch'; source: Argument }
  | { type: 'code'; kind: CodeKind; text: string };

/** Options as regular expressions: those that stand alone, and those that take a value. */
interface Wrapper {
  switches?: string;
  valued?: string;
  /** How many arguments of its own come between its options and the command. */
  operands?: number;
}

const WRAPPERS = new Map<string, Wrapper>(
  Object.entries({
    builtin: {},
    busybox: {},
    caffeinate: { switches: '-[dimsu]+', valued: '-[tw]' },
    chroot: { valued: '--userspec|--groups', operands: 1 },
    command: { switches: '-p' },
    doas: { switches: '-n', valued: '-u' },
    env: { switches: '-[i0v]*|--ignore-environment|--null', valued: '-[uC]|--unset|--chdir' },
    exec: { switches: '-[cl]+', valued: '-a' },
    flock: { switches: '-[sxnuoF]+|--nonblock|--shared', valued: '-[wE]|--timeout', operands: 1 },
    ionice: { switches: '-t', valued: '-[cn]' },
    nice: { switches: '-\\d+', valued: '-n|--adjustment' },
    nohup: {},
    setsid: { switches: '-[cfw]+|--fork|--wait' },
    stdbuf: { valued: '-[ioe]|--input|--output|--error' },
    sudo: {
      switches: '-[AbEHknPS]+|--preserve-env\\S*|--non-interactive',
      valued: '-[ugpCD]|--user|--group',
    },
    taskset: { switches: '-[ac]+', operands: 1 },
    time: { switches: '-[aplqv]+|--verbose', valued: '-[fo]|--format|--output' },
    timeout: {
      switches: '-v|--foreground|--preserve-status',
      valued: '-[ks]|--signal|--kill-after',
      operands: 1,
    },
    watch: { switches: '-[bcdegtx]+', valued: '-n|--interval' },
    xargs: {
      switches: '-[0oprtx]+|-i\\S*|--null|--no-run-if-empty|--verbose',
      valued: '-[adEIJLnPs]|--arg-file|--delimiter|--max-args|--max-procs',
    },
  }),
);

const SHELL = /^(ba|da|z|k|mk|a)?sh$/;
/** Each runs commands that are not Bash, or that it puts together itself. */
const OPAQUE = /^(fish|t?csh|nu|pwsh|powershell|parallel|su|runuser|script)$/;
const INTERPRETER = /^(python[\d.]*|node|deno|bun|perl|ruby|php|lua|osascript|g?awk)$/;
const FIND_ACTION = /^-(exec|ok)(dir)?$/;
const ONLY_PRINTS = /^--(help|version)$/;
const FROM_INPUT: Argument = { text: '{}', unknown: 'name' };

/** `input` is its standard input, where a here-document or a here-string gives that. */
export function innerOf(name: string, args: Argument[], input: Argument | null): Inner[] {
  const [first] = args;
  if (args.length === 1 && ONLY_PRINTS.test(first?.text ?? '')) return [];
  if (name === 'command' && /^-p?[vV]$/.test(first?.text ?? '')) return [];

  const wrapper = WRAPPERS.get(name);
  if (wrapper) return wrapped(name, wrapper, args);
  if (SHELL.test(name)) return ofShell(args, input);
  if (OPAQUE.test(name)) return [code('unparsed', args)];
  if (INTERPRETER.test(name)) return [code('interpreted', input ? [...args, input] : args)];

  switch (name) {
    case 'eval':
      return [{ type: 'script', source: joined(args) }];
    case 'trap':
      return withoutOptions(args)
        .slice(0, 1)
        .map((source) => ({ type: 'script', source }));
    case 'alias':
      return args.some(({ text }) => text.includes('=')) ? [code('dynamic', args)] : [];
    case 'source':
    case '.':
      return first ? ofScriptFile(first, input) : [];
    case 'find':
      return ofFind(args);
    case 'apply_patch':
    case 'applypatch':
      return [{ type: 'patch', source: first ?? input ?? FROM_INPUT }];
    default:
      return [];
  }
}

function wrapped(name: string, { switches, valued, operands = 0 }: Wrapper, args: Argument[]): Inner[] {
  const is = (pattern: string | undefined, text: string, rest = ''): boolean =>
    pattern !== undefined && new RegExp(`^(${pattern})${rest}$`, 's').test(text);

  let start = 0;
  for (; args[start]?.text.startsWith('-'); start += 1) {
    const text = args[start]?.text ?? '';
    if (is(valued, text)) start += 1;
    // An option that is not known may take a value, and then nothing says where the command starts.
    else if (text !== '--' && !is(switches, text) && !is(valued, text, '.+')) return [code('unparsed', args)];
  }
  start += operands;
  while (/^\w+=/.test(args[start]?.text ?? '')) start += 1;

  const words = args.slice(start);
  const own = args.slice(0, start).map(({ text }) => text);
  if (words.length === 0) return [];
  if (words[0]?.text.startsWith('-')) return [code('unparsed', args)];
  if (name === 'watch') return [{ type: 'script', source: joined(words) }];
  if (name === 'xargs') return [{ type: 'command', words: ofXargs(own, words), moves: false }];
  return [
    { type: 'command', words, moves: name === 'chroot' || own.some((text) => /^(-[CD]|--chdir)/.test(text)) },
  ];
}

function ofXargs(options: string[], words: Argument[]): Argument[] {
  const marker = /(?:^| )-[IJ] ?(\S+)|(?:^| )-i(\S*)/.exec(options.join(' '));
  return marker ? filledIn(words, marker[1] || marker[2] || '{}') : [...words, FROM_INPUT];
}

function ofFind(args: Argument[]): Inner[] {
  return args.flatMap(({ text }, index): Inner[] => {
    if (!FIND_ACTION.test(text)) return [];
    const rest = args.slice(index + 1);
    const end = rest.findIndex(
      (word, at) => word.text === ';' || (word.text === '+' && rest[at - 1]?.text === '{}'),
    );
    const words = filledIn(end === -1 ? rest : rest.slice(0, end), '{}');
    return [{ type: 'command', words, moves: text.endsWith('dir') }];
  });
}

function filledIn(words: Argument[], marker: string): Argument[] {
  return words.map((word) => (word.text.includes(marker) ? { ...word, unknown: 'name' } : word));
}

function ofShell(args: Argument[], input: Argument | null): Inner[] {
  let start = 0;
  let letters = '';
  for (; /^[-+]/.test(args[start]?.text ?? ''); start += 1) {
    const { text = '', unknown = null } = args[start] ?? {};
    if (unknown !== null) return [code('dynamic', args)];
    if (!text.startsWith('--')) letters += text;
    if (/^[-+]\w*[oO]\w*$|^--(rcfile|init-file)$/.test(text)) start += 1;
  }

  const operand = args[start];
  if (letters.includes('c')) return [{ type: 'script', source: operand ?? literal('') }];
  return ofScriptFile(operand && !letters.includes('s') ? operand : literal('/dev/stdin'), input);
}

/** A script in a file is not read: it is a program like any other. */
function ofScriptFile(file: Argument, input: Argument | null): Inner[] {
  if (file.text === '/dev/stdin') return [{ type: 'script', source: input ?? FROM_INPUT }];
  return file.unknown === 'name' || /^\/(dev|proc)\//.test(file.text) ? [code('dynamic', [file])] : [];
}

function withoutOptions(args: Argument[]): Argument[] {
  return args.filter(({ text }) => !text.startsWith('-'));
}

function joined(words: Argument[]): Argument {
  const text = words.map((word) => word.text).join(' ');
  return { text, unknown: words.some(({ unknown }) => unknown !== null) ? 'name' : null };
}

function code(kind: CodeKind, words: Argument[]): Inner {
  return { type: 'code', kind, text: joined(words).text };
}
