import { type ParseEntry, parse } from 'shell-quote';

const PACKAGE_MANAGER = 'test run install ci add build exec start lint publish';
const SUBCOMMANDS = new Map(
  Object.entries({
    npm: PACKAGE_MANAGER,
    pnpm: PACKAGE_MANAGER,
    yarn: PACKAGE_MANAGER,
    bun: PACKAGE_MANAGER,
    npx: 'vitest jest tsc eslint playwright prettier biome',
    git: 'status diff log show add commit push pull fetch clone checkout switch merge rebase reset stash grep',
    cargo: 'test build check clippy run fmt',
    go: 'test build vet run mod',
    make: 'test check build all install lint',
    docker: 'build run compose exec pull push',
    pip: 'install',
    uv: 'run sync pip',
    gh: 'pr issue run api',
    dotnet: 'test build run',
    mvn: 'test package verify install',
    gradle: 'test build',
  }).map(([program, words]) => [program, words.split(' ')]),
);

/** Commands that only set the scene for the one after them. */
const PREAMBLES = new Set(['cd', 'export', 'set', 'source', '.', 'pushd']);
const PREFIXES = new Set(['env', 'time', 'sudo', 'nohup', 'exec', 'command']);
const SEPARATORS = new Set([';', '&&', '||', '|', '&', ')']);
const ENOUGH_TO_FIND_THE_PROGRAM = 1000;

/** Comments and line continuations. Quotes and escapes are matched too, so that nothing inside them is. */
const QUOTED_OR_IGNORED = /\\\n|(?<!\S)#[^\n]*|(\\.|'[^']*'|"(?:[^"\\]|\\.)*")/gs;
const SIMPLE_SUBSTITUTION = /\$\([^()'"]*\)/g;
/** Up to a quote that is not closed, or that holds a command: past that, words cannot be told from text. */
const PLAINLY_QUOTED = /^(?:[^'"`\\]|\\.|'[^']*'|"(?:[^"`\\$]|\\.|\$(?!\())*")*/s;

/** All that is kept of a shell command: its program, and a subcommand only from the fixed list. */
export function programOf(command: string): string | null {
  const commands = simpleCommands(command.slice(0, ENOUGH_TO_FIND_THE_PROGRAM));
  const words = commands.find(([first]) => !PREAMBLES.has(first ?? '')) ?? commands[0] ?? [];
  const [path = '', subcommand = ''] = words;
  const program = path.slice(path.lastIndexOf('/') + 1);

  if (!/^[\w.][\w.+-]{0,39}$/.test(program)) return null;
  return SUBCOMMANDS.get(program)?.includes(subcommand) ? `${program} ${subcommand}` : program;
}

function simpleCommands(text: string): string[][] {
  const commands: string[][] = [[]];
  for (const token of tokensOf(text)) {
    const current = commands.at(-1) ?? [];
    const word = wordIn(token);
    const operator = typeof token !== 'string' && 'op' in token ? token.op : '';

    if (word !== null) current.push(word);
    else if (SEPARATORS.has(operator)) commands.push([]);
    // Past a redirection or a bracket in mid-command come file names, here-documents and values.
    else if (operator !== '(' || current.length > 0) break;
  }
  return commands.map(withoutPrefixes).filter((words) => words.length > 0);
}

function wordIn(token: ParseEntry): string | null {
  if (typeof token === 'string') return token;
  return 'pattern' in token ? token.pattern : null;
}

function withoutPrefixes(words: string[]): string[] {
  // A prefix with options stands as the program: any word after it may be an option's value.
  const isPrefix = (word: string, index: number): boolean =>
    /^\w+\+?=/.test(word) || (PREFIXES.has(word) && !words[index + 1]?.startsWith('-'));
  const start = words.findIndex((word, index) => !isPrefix(word, index));
  return start === -1 ? [] : words.slice(start);
}

function tokensOf(text: string): ParseEntry[] {
  const lines = text
    .replace(QUOTED_OR_IGNORED, (_match, kept = '') => kept)
    .replace(SIMPLE_SUBSTITUTION, '…');
  try {
    return parse((PLAINLY_QUOTED.exec(lines)?.[0] ?? '').replaceAll('\n', ' ; '));
  } catch {
    return [];
  }
}
