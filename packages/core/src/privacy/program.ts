import { parse } from 'shell-quote';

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
  const commands = simpleCommands(command.slice(0, ENOUGH_TO_FIND_THE_PROGRAM));
  const words = commands.find(([first]) => !PREAMBLES.has(first ?? '')) ?? commands[0] ?? [];
  const [path = '', subcommand = ''] = words;
  const program = path.slice(path.lastIndexOf('/') + 1);

  if (!/^[\w.+-]{1,40}$/.test(program)) return null;
  return SUBCOMMANDS.get(program)?.includes(subcommand) ? `${program} ${subcommand}` : program;
}

function simpleCommands(text: string): string[][] {
  const commands: string[][] = [[]];
  for (const token of tokensOf(text)) {
    const current = commands.at(-1) ?? [];
    // What follows a redirection is a file name or a here-document, never a program.
    if (typeof token !== 'string' && 'op' in token && /[<>]/.test(token.op)) break;
    if (typeof token !== 'string') commands.push([]);
    else if (current.length > 0 || !(/^\w+=/.test(token) || PREFIXES.has(token))) current.push(token);
  }
  return commands.filter((words) => words.length > 0);
}

function tokensOf(text: string): ReturnType<typeof parse> {
  try {
    return parse(text.replace(/^\s*#.*\n/gm, '').replaceAll('\n', ' ; '));
  } catch {
    return [];
  }
}
