/** One option as Codex's parser reads it. */
export interface Option {
  /** The long name, without dashes, however it was spelt. */
  name: string;
  value: string | null;
  /** The arguments that it takes up. */
  words: string[];
  /** The index of its first word. */
  position: number;
  /** How many subcommands came before it. */
  depth: number;
}

export interface Tokens {
  /** Such as `['exec', 'resume']`; empty for the plain TUI. */
  subcommands: string[];
  options: Option[];
  positionals: string[];
}

const LONG_NAMES: Record<string, string> = {
  a: 'ask-for-approval',
  C: 'cd',
  c: 'config',
  h: 'help',
  i: 'image',
  m: 'model',
  o: 'output-last-message',
  p: 'profile',
  s: 'sandbox',
  V: 'version',
};

// An option that is not listed is taken for a switch.
const TAKES_VALUE = new Set([
  'add-dir',
  'ask-for-approval',
  'base',
  'cd',
  'code-mode-host',
  'color',
  'commit',
  'config',
  'cyber-access-program',
  'disable',
  'enable',
  'env',
  'image',
  'listen',
  'local-provider',
  'model',
  'output-last-message',
  'output-schema',
  'profile',
  'remote',
  'remote-auth-token-env',
  'sandbox',
  'thread-source',
  'title',
]);

/** The subcommands of every supported version, by the command that they follow. */
const SUBCOMMANDS: Record<string, string[]> = {
  '': [
    ...['exec', 'review', 'resume', 'fork', 'agents'],
    ...['app-server', 'mcp-server', 'remote-control'],
    ...['app', 'apply', 'archive', 'cloud', 'completion', 'debug', 'delete', 'doctor', 'exec-server'],
    ...['execpolicy', 'features', 'help', 'login', 'logout', 'mcp', 'migrate-nfs-db', 'migrate-rollouts'],
    ...['plugin', 'queue', 'responses-api-proxy', 'sandbox', 'tcp-tunnel', 'unarchive', 'update'],
  ],
  exec: ['resume', 'fork', 'review', 'help'],
  'app-server': ['daemon', 'proxy', 'generate-ts', 'generate-json-schema', 'help'],
  'remote-control': ['start', 'stop', 'pair', 'help'],
};

/** Splits what follows `codex` into subcommands, options and positionals. It rejects nothing: Codex does. */
export function tokenize(args: string[]): Tokens {
  const tokens: Tokens = { subcommands: [], options: [], positionals: [] };

  for (let position = 0; position < args.length; ) {
    const word = args[position] ?? '';
    if (word === '--') {
      tokens.positionals.push(...args.slice(position + 1));
      break;
    }
    if (isOption(word)) {
      const option = readOption(args, position, tokens.subcommands);
      tokens.options.push(option);
      position += option.words.length;
    } else {
      addWord(tokens, word);
      position += 1;
    }
  }
  return tokens;
}

export function hasOption({ options }: Tokens, name: string): boolean {
  return options.some((option) => option.name === name);
}

export function optionValue({ options }: Tokens, name: string): string | null {
  return options.findLast((option) => option.name === name)?.value ?? null;
}

function isOption(word: string): boolean {
  return word.startsWith('-') && word !== '-';
}

function readOption(args: string[], position: number, subcommands: string[]): Option {
  const { name, attached } = splitOption(args[position] ?? '');
  let end = position + 1;

  if (attached === null && TAKES_VALUE.has(name)) {
    // `--image` takes every word up to the next option, except after `exec resume` and `exec fork`.
    const limit = name === 'image' && subcommands.length < 2 ? args.length : Math.min(end + 1, args.length);
    while (end < limit && !isOption(args[end] ?? '')) end += 1;
  }
  const words = args.slice(position, end);
  return { name, value: attached ?? words[1] ?? null, words, position, depth: subcommands.length };
}

function splitOption(word: string): { name: string; attached: string | null } {
  if (word.startsWith('--')) {
    const equals = word.indexOf('=');
    if (equals < 0) return { name: word.slice(2), attached: null };
    return { name: word.slice(2, equals), attached: word.slice(equals + 1) };
  }
  const letter = word.charAt(1);
  const attached = word.length > 2 ? word.slice(2).replace(/^=/, '') : null;
  return { name: LONG_NAMES[letter] ?? letter, attached };
}

function addWord(tokens: Tokens, word: string): void {
  const name = word === 'e' && tokens.subcommands.length === 0 ? 'exec' : word;
  const isSubcommand = SUBCOMMANDS[tokens.subcommands.join(' ')]?.includes(name);

  if (!isSubcommand) {
    tokens.positionals.push(word);
    return;
  }
  tokens.subcommands.push(name);
  // Codex accepts a prompt before a subcommand, but it is not that subcommand's.
  tokens.positionals = [];
}
