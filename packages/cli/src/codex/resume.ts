import { EXIT, UserError } from '@blackbox/core/model/errors';
import { hasOption, type Option, type Tokens, tokenize } from './tokens.ts';

/** These belong to the first prompt, or choose a session, which is now known. */
const SPENT = new Set(['image', 'last', 'all']);

/**
 * The arguments that resume a headless run's session, with the prompt on standard input.
 * Options go before `resume`, which itself refuses `--sandbox`, `--cd` and `--profile`.
 */
export function resumeArguments(args: string[], sessionId: string): string[] {
  const tokens = tokenize(args);
  const obstacle = obstacleTo(tokens);
  if (obstacle) throw new UserError(`This run cannot be resumed: ${obstacle}.`, EXIT.usage);

  const kept = tokens.options.filter((option) => !SPENT.has(option.name));
  const beforeExec = kept.filter((option) => option.depth === 0);
  const afterExec = kept.filter((option) => option.depth > 0);
  return [...wordsOf(beforeExec), 'exec', ...wordsOf(afterExec), 'resume', sessionId, '-'];
}

function obstacleTo(tokens: Tokens): string | null {
  if (tokens.subcommands.includes('review')) return 'a review takes no second prompt. Use `codex exec`';
  if (tokens.subcommands[0] !== 'exec') return 'it is not headless. Use `codex exec`';
  if (hasOption(tokens, 'ephemeral')) return 'with --ephemeral, Codex keeps no session. Drop that flag';
  if (hasOption(tokens, 'worktree')) {
    return 'with --worktree, each attempt would get a new folder. Make the worktree first and pass it to --cd';
  }
  return null;
}

function wordsOf(options: Option[]): string[] {
  return options.flatMap((option) => option.words);
}
