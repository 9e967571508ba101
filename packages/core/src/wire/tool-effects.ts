import { parse } from 'shell-quote';

/** Commands that read, search or check, and so cannot be the fix for anything. */
const LOOKING = new RegExp(
  `^(${[
    'cat|head|tail|nl|wc|ls|tree|stat|file|du|df|pwd|cd|which|ps|date|echo|printf|sleep|true|false|test',
    'rg|grep|find|fd|sed|awk|jq|cut|tr|sort|uniq|diff|cmp',
    'git (status|diff|log|show|grep|blame|ls-files|rev-parse)',
    '(npm|pnpm|yarn|bun)( run)? test|(cargo|go|make|dotnet) (test|check|vet)|node --test',
    '(npx )?(vitest|jest)|(python3? -m )?pytest',
  ].join('|')})( |$)`,
);
/** The options with which those same commands write. */
const WRITING =
  /^(sed|awk)\b.* (-[a-zA-Z]*i|--in-place)|^sort\b.* -o| (-delete|-exec|--update\S*|--fix)\b|(test|jest)\b.* -u\b/;
const HARMLESS_REDIRECTION = /[\d&]?>>? ?(&\d|\/dev\/null)/g;
const SEPARATORS = new Set([';', '&&', '||', '|']);
const LONGEST_JUDGED_LINE = 2000;

/** Whether a shell line is known to change nothing. Any doubt is a no, since a missed edit makes a false loop. */
export function onlyLooks(line: string): boolean {
  if (line.length > LONGEST_JUDGED_LINE || /`|\$\(/.test(line)) return false;
  const commands = commandsIn(line.replace(HARMLESS_REDIRECTION, '').replaceAll('\n', ' ; '));
  return commands?.every((command) => LOOKING.test(command) && !WRITING.test(command)) ?? false;
}

/** `null` where the line holds more than plain commands: a redirection, a subshell, a comment. */
function commandsIn(line: string): string[] | null {
  const commands: string[][] = [[]];
  try {
    for (const token of parse(line)) {
      if (typeof token === 'string') commands.at(-1)?.push(token);
      else if ('op' in token && SEPARATORS.has(token.op)) commands.push([]);
      else if (!('pattern' in token)) return null;
    }
  } catch {
    return null;
  }
  return commands.filter((words) => words.length > 0).map((words) => words.join(' '));
}
