import { type Part, UNKNOWN } from './part.ts';
import type { Argument } from './words.ts';

/** Options that take a value and may stand before the subcommand. */
const BEFORE_SUBCOMMAND = new Map([
  ['git', /^(-[Cc]|--(git-dir|work-tree|namespace|config-env))$/],
  ['npm', /^(-[wC]|--(prefix|workspace|registry))$/],
  ['pnpm', /^(-[CF]|--(dir|filter))$/],
  ['docker', /^(-[Hcl]|--(host|context|config))$/],
  ['kubectl', /^(-n|--(namespace|context|kubeconfig))$/],
  ['gh', /^(-R|--repo)$/],
  ['make', /^-[Cf]$/],
  ['env', /^-[uC]$/],
]);

export function programPart(name: string, args: Argument[], wrappers: string[]): Part {
  const texts = args.map(({ text }) => text);
  const end = texts.indexOf('--');
  const attributes = {
    name,
    args: texts,
    options: (end === -1 ? texts : texts.slice(0, end)).flatMap(optionsIn),
    subcommand: subcommandOf(name, args),
    line: [name, ...texts].join(' '),
    wrappers,
    dynamic: args.some(({ unknown }) => unknown !== null),
  };
  return { action: 'run', type: 'Program', attributes };
}

/** An argument as the paths that it may hold: `--file=PATH`, `of=PATH`, `@PATH` and `HEAD:PATH` too. */
export function pathsIn(argument: Argument): Argument[] {
  const { text } = argument;
  const tail = /^(?:[\w-]+=@?|@|\w+:(?!\/\/))(.+)$/.exec(text)?.[1];
  const texts = [text.startsWith('-') ? undefined : text, tail].filter((path) => path !== undefined);
  return texts.map((path) => ({ ...argument, text: path }));
}

function optionsIn(text: string): string[] {
  if (text.startsWith('--')) return [text.replace(/=.*/s, '')];
  const letters = /^-([A-Za-z\d]+)/.exec(text)?.[1];
  return letters ? [text, ...[...letters].map((letter) => `-${letter}`)] : [];
}

function subcommandOf(name: string, args: Argument[]): string {
  const takesValue = BEFORE_SUBCOMMAND.get(name);
  const found = args.find(
    ({ text }, index) => !text.startsWith('-') && !takesValue?.test(args[index - 1]?.text ?? ''),
  );
  return found?.unknown ? UNKNOWN : (found?.text ?? '');
}
