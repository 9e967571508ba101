import { ACTION_OUTCOMES } from '@blackbox/core/model/action';
import { type Command, Option } from 'commander';
import { instant, JSON_FLAG, oneOf, positiveCount, repeated } from './options.ts';

const ID_ARGUMENT = ['[id]', 'the action; without one, list those that wait'] as const;

export function rulesOption(): Option {
  return new Option(
    '--rules <file>',
    'Cedar action rules, or the pack `destructive` or `secrets`; repeatable',
  )
    .argParser(repeated)
    .default([], 'those in config.toml');
}

export function addRulesCommands(program: Command): void {
  program
    .command('approve')
    .summary('let a waiting action run')
    .argument(...ID_ARGUMENT)
    .option('--yes', 'at a terminal, do not ask again after showing the action')
    .option(...JSON_FLAG)
    .action(async (id, options) => (await import('./commands/approve.ts')).answer('approve', id, options));

  program
    .command('reject')
    .summary('deny a waiting action')
    .argument(...ID_ARGUMENT)
    .option(...JSON_FLAG)
    .action(async (id, options) => (await import('./commands/approve.ts')).answer('reject', id, options));

  const audit = program
    .command('audit')
    .summary("list the rules' decisions, or verify their log")
    .helpCommand(false)
    .option('--session <session>', 'only those of this session: an id, the start of one, or `last`')
    .option('--outcome <outcome>', 'only those with this outcome', oneOf(ACTION_OUTCOMES))
    .option('--since <when>', 'only those since a date, or within a duration such as 2d', instant)
    .option('--limit <count>', 'how many at most', positiveCount, 50)
    .option(...JSON_FLAG)
    .action(async (options) => (await import('./commands/audit.ts')).audit(options));

  audit
    .command('verify')
    .description('Find edited, removed and reordered entries, and a cut end. Exits 1 on a fault.')
    .option(...JSON_FLAG)
    .action(async (_options, command) =>
      (await import('./commands/audit.ts')).verify(command.optsWithGlobals()),
    );
}
