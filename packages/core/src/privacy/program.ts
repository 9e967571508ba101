import { plainCommands } from '../wire/plain-commands.ts';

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
const ENOUGH_TO_FIND_THE_PROGRAM = 1000;

/** All that is kept of a shell command: its program, and a subcommand only from the fixed list. */
export function programOf(command: string): string | null {
  const commands = plainCommands(command.slice(0, ENOUGH_TO_FIND_THE_PROGRAM))
    .commands.map(withoutPrefixes)
    .filter((words) => words.length > 0);
  const words = commands.find(([first]) => !PREAMBLES.has(first ?? '')) ?? commands[0] ?? [];
  const [path = '', subcommand = ''] = words;
  const program = path.slice(path.lastIndexOf('/') + 1);

  if (!/^[\w.][\w.+-]{0,39}$/.test(program)) return null;
  return SUBCOMMANDS.get(program)?.includes(subcommand) ? `${program} ${subcommand}` : program;
}

function withoutPrefixes(words: string[]): string[] {
  // A prefix with options stands as the program: any word after it may be an option's value.
  const isPrefix = (word: string, index: number): boolean =>
    /^\w+\+?=/.test(word) || (PREFIXES.has(word) && !words[index + 1]?.startsWith('-'));
  const start = words.findIndex((word, index) => !isPrefix(word, index));
  return start === -1 ? [] : words.slice(start);
}
