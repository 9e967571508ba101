import { plainCommands } from './plain-commands.ts';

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
const LONGEST_JUDGED_LINE = 2000;

/** Whether a shell line is known to change nothing. Any doubt is a no, since a missed edit makes a false loop. */
export function onlyLooks(line: string): boolean {
  if (line.length > LONGEST_JUDGED_LINE) return false;
  const { commands, isWhole } = plainCommands(line.replace(HARMLESS_REDIRECTION, ''));
  const looks = (command: string): boolean => LOOKING.test(command) && !WRITING.test(command);
  return isWhole && commands.every((words) => looks(words.join(' ')));
}
