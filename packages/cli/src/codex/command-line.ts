import { hasOption, optionValue, type Tokens, tokenize } from './tokens.ts';

export interface CommandLine {
  /** `utility` needs no model; `server` is driven by another program. */
  mode: 'headless' | 'tui' | 'server' | 'utility';
  /** `stdin` where Codex cannot start until its standard input has ended. */
  prompt: 'argument' | 'stdin';
  ephemeral: boolean;
  json: boolean;
  /** As given to `--cd`, so possibly relative. */
  workingFolder: string | null;
}

const MODES: Record<string, CommandLine['mode']> = {
  '': 'tui',
  resume: 'tui',
  fork: 'tui',
  agents: 'tui',
  exec: 'headless',
  'exec resume': 'headless',
  'exec fork': 'headless',
  'exec review': 'headless',
  review: 'headless',
  'app-server': 'server',
  'mcp-server': 'server',
  'remote-control': 'server',
};

/** What kind of call this is. `args` is what follows `codex`. */
export function parseCommandLine(args: string[]): CommandLine {
  const tokens = tokenize(args);
  const onlyPrints = hasOption(tokens, 'help') || hasOption(tokens, 'version');
  const mode = onlyPrints ? 'utility' : (MODES[tokens.subcommands.join(' ')] ?? 'utility');

  return {
    mode,
    prompt: promptSource(tokens),
    ephemeral: hasOption(tokens, 'ephemeral'),
    json: hasOption(tokens, 'json') || hasOption(tokens, 'experimental-json'),
    workingFolder: optionValue(tokens, 'cd'),
  };
}

function promptSource(tokens: Tokens): CommandLine['prompt'] {
  const command = tokens.subcommands.at(-1);
  const namesSession = command === 'fork' || (command === 'resume' && !hasOption(tokens, 'last'));
  const prompt = tokens.positionals.slice(namesSession ? 1 : 0).at(-1);

  if (prompt === '-') return 'stdin';
  // A review is told what to do by its options, and reads standard input only for `-`.
  return prompt === undefined && command !== 'review' ? 'stdin' : 'argument';
}
