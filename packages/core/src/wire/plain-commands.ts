import { type ParseEntry, parse } from 'shell-quote';

interface PlainCommands {
  /** The words of each, as far as words can be told from other text. */
  commands: string[][];
  /** Whether that is all of the line, with nothing left out, even as a comment. */
  isWhole: boolean;
}

const SEPARATORS = new Set([';', '&&', '||', '|', '&', ')']);

/** Comments and line continuations. Quotes and escapes are matched too, so that nothing inside them is. */
const QUOTED_OR_IGNORED = /\\\n|(?<![^ \t\n]|\\.)#[^\n]*|(\\.|'[^']*'|"(?:[^"\\]|\\.)*")/gs;
const SIMPLE_SUBSTITUTION = /\$\([^()'"]*\)/g;
/** Up to a quote that is not closed, or that holds a command: past that, words cannot be told from text. */
const PLAINLY_QUOTED = /^(?:[^'"`\\]|\\.|'[^']*'|"(?:[^"`\\$]|\\.|\$(?!\())*")*/s;

/** Splits the start of a shell line, which may be cut anywhere, into its commands. */
export function plainCommands(text: string): PlainCommands {
  const uncommented = text.replace(QUOTED_OR_IGNORED, (_match, kept = '') => kept);
  const plain = PLAINLY_QUOTED.exec(uncommented.replace(SIMPLE_SUBSTITUTION, '…'))?.[0] ?? '';
  const commands: string[][] = [[]];
  const tokens = tokensOf(plain);

  const isRead = tokens?.every((token) => {
    const current = commands.at(-1) ?? [];
    const word = wordIn(token);
    const operator = typeof token !== 'string' && 'op' in token ? token.op : '';

    if (word !== null) current.push(word);
    else if (SEPARATORS.has(operator)) commands.push([]);
    // Past a redirection or a bracket in mid-command come file names, here-documents and values.
    else return operator === '(' && current.length === 0;
    return true;
  });
  return {
    commands: commands.filter((words) => words.length > 0),
    isWhole: isRead === true && plain === text,
  };
}

function wordIn(token: ParseEntry): string | null {
  if (typeof token === 'string') return token;
  return 'pattern' in token ? token.pattern : null;
}

function tokensOf(text: string): ParseEntry[] | null {
  try {
    return parse(text.replaceAll('\n', ' ; '));
  } catch {
    return null;
  }
}
