import { STATES } from '@blackbox/core/model/decision';
import { VERDICTS } from '@blackbox/core/model/run';
import { VERSION } from '@blackbox/core/model/version';
import { Command } from 'commander';
import {
  age,
  count,
  httpUrl,
  instant,
  JSON_FLAG,
  oneOf,
  positiveCount,
  SESSION_ARGUMENT,
} from './options.ts';
import { write } from './output/terminal.ts';
import { addRulesCommands, rulesOption } from './rules-commands.ts';
import { addRunFlags } from './run-flags.ts';

const GROUPINGS = ['day', 'week', 'month', 'model', 'project', 'session', 'purpose'];

/** Every command and flag. A command's code is loaded only when it runs. */
export function createProgram(): Command {
  const program = new Command('blackbox')
    .description('A flight recorder for the Codex CLI: every run ends with a verdict and a named cause.')
    .version(VERSION)
    .enablePositionalOptions()
    .showHelpAfterError('Add --help to see what it takes.')
    .configureOutput({
      writeOut: (text) => write(process.stdout, text),
      writeErr: (text) => write(process.stderr, text),
    })
    .configureHelp({ commandDescription: (command) => command.description() || sentence(command.summary()) })
    .exitOverride();

  addRecording(program.commandsGroup('Record:'));
  addReports(program.commandsGroup('Look:'));
  addRulesCommands(program.commandsGroup('Action rules:'));
  addHistory(program.commandsGroup('History:'));
  addSetUp(program.commandsGroup('Set up:'));
  addCompletion(program);
  // Set last, since a command inherits what is set when it is added.
  return program
    .helpCommand('help [command]', "show a command's flags")
    .showHelpAfterError('`blackbox --help` lists the commands. To start Codex: `blackbox run codex`.');
}

function sentence(summary: string): string {
  return `${summary.charAt(0).toUpperCase()}${summary.slice(1)}.`;
}

function addRecording(program: Command): void {
  addRunFlags(program.command('run'))
    .summary('run Codex through the recorder')
    .description(
      "Run Codex through the recorder, starting that if needed. Everything from `codex` on is Codex's.",
    )
    .usage('[options] codex [arguments...]')
    .argument('<codex>', '`codex`, or the path of one')
    .argument('[arguments...]', "Codex's own")
    .passThroughOptions()
    .showHelpAfterError("Codex's own flags go after `codex`. `blackbox run --help` lists those before it.")
    .action(async (codex, args, options) => (await import('./commands/run.ts')).run(codex, args, options));

  program
    .command('up')
    .summary('start the recorder, Prometheus and Grafana')
    .description(
      'Start the recorder to stay, then Prometheus and Grafana where Docker answers. Safe to repeat.',
    )
    .option('--no-stack', 'start the recorder alone')
    .option('--no-grafana', 'leave Grafana out')
    .option('--desktop', 'also record Codex Desktop, the IDE extension and plain `codex`')
    .option('--foreground', 'stay, and keep the recorder running: for systemd or launchd')
    .option('--remote-write <url>', 'also send the samples to Mimir, Thanos or another Prometheus', httpUrl)
    .action(async (options) => (await import('./commands/up.ts')).up(options));

  program
    .command('down')
    .summary('stop the recorder, Prometheus and Grafana; records are kept')
    .option('--force', "stop though runs are live, or Codex's config points here")
    .action(async (options) => (await import('./commands/down.ts')).down(options));
}

function addReports(program: Command): void {
  program
    .command('status')
    .summary("a session's state, in one line")
    .argument(...SESSION_ARGUMENT)
    .option(...JSON_FLAG)
    .action(async (session, options) => (await import('./commands/status.ts')).status(session, options));

  program
    .command('postmortem')
    .summary("a session's report: the verdict, its cause, and where time and tokens went")
    .argument(...SESSION_ARGUMENT)
    .option('--format <format>', 'text, markdown, html or json', oneOf(['text', 'markdown', 'html', 'json']))
    .option('--output <file>', 'write it here; without --format, the extension chooses')
    .option(...JSON_FLAG)
    .action(async (session, options) =>
      (await import('./commands/postmortem.ts')).postmortem(session, options),
    );

  program
    .command('guard')
    .summary('advice for the next request: exit 0 to go on, 3 to hold')
    .argument(SESSION_ARGUMENT[0], `${SESSION_ARGUMENT[1]} (default: last; with --action, a new one)`)
    .option('--action <command>', 'what the action rules say of this command or patch; nothing is run')
    .addOption(rulesOption())
    .option('--tool <name>', 'judge --action as the JSON arguments of this tool, such as mcp__SERVER__TOOL')
    .option('--schema', 'print the Cedar schema of action rules')
    .option(...JSON_FLAG)
    .action(async (session, options) => (await import('./commands/guard.ts')).guard(session, options));

  program
    .command('watch')
    .summary('events as they happen')
    .argument('[session]', 'an id, the start of one, or `last` (default: every session)')
    .option('--run <id>', "only one run's events")
    .option('--history <count>', 'how many past events to start with', count, 20)
    .option('--after <id>', 'start after the event with this id instead', count)
    .option('--no-follow', 'exit after the events that are stored')
    .option('--json', 'print one JSON object a line')
    .action(async (session, options) => (await import('./commands/watch.ts')).watch(session, options));

  program
    .command('open')
    .summary('open the built-in dashboard, signed in')
    .description('Open the built-in dashboard, signed in, starting the recorder if needed.')
    .option('--print', 'print the sign-in URL instead; it works once, within two minutes')
    .action(async (options) => (await import('./commands/open.ts')).open(options));

  program
    .command('sessions')
    .summary('list sessions, the latest first')
    .option('--project <folder>', 'only those of this project')
    .option('--model <name>', 'only those whose model has this in its name')
    .option('--state <state>', 'only those in this state', oneOf(STATES))
    .option('--since <when>', 'only those active since a date, or within a duration such as 2d', instant)
    .option('--limit <count>', 'how many at most', count, 20)
    .option(...JSON_FLAG)
    .action(async (options) => (await import('./commands/sessions.ts')).sessions(options));

  program
    .command('usage')
    .summary('tokens, cost, quota and avoidable spend, over all history')
    .option('--by <grouping>', GROUPINGS.join(', '), oneOf(GROUPINGS), 'day')
    .option('--since <when>', 'from a date such as 2027-01-31, or a duration ago such as 7d')
    .option('--until <when>', 'up to the end of a date, or to a duration ago')
    .option('--timezone <name>', "where days begin, such as Europe/Paris or UTC (default: this machine's)")
    .option('--model <name>', 'only this model')
    .option('--project <folder>', 'only this project')
    .option(
      '--limit <count>',
      'how many rows the table shows, with the rest as one (default: every period, or 20)',
      positiveCount,
    )
    .option('--csv', 'print the rows as CSV')
    .option(...JSON_FLAG)
    .action(async (options) => (await import('./commands/usage.ts')).usage(options));

  program
    .command('runs')
    .summary('list runs and their verdicts, or hold them against a plan')
    .argument('[receipts...]', 'receipt files or folders of them, instead of the stored runs')
    .option('--plan <file>', 'one label a line; exit 1 unless each has exactly one successful run')
    .option('--label <text>', 'only those with this label')
    .option('--verdict <verdict>', 'only those with this verdict', oneOf(VERDICTS))
    .option('--since <when>', 'only those started since a date, or within a duration such as 2d', instant)
    .option('--limit <count>', 'how many stored runs to list at most', count, 20)
    .option(...JSON_FLAG)
    .action(async (files, options) => (await import('./commands/runs.ts')).runs(files, options));
}

function addHistory(program: Command): void {
  program
    .command('import')
    .summary("read Codex's session files")
    .description("Read Codex's session files. Each response counts once. Safe to repeat or interrupt.")
    .argument('[path]', 'a Codex home, a folder of session files, or one file (default: CODEX_HOME)')
    .option(...JSON_FLAG)
    .action(async (path, options) => (await import('./commands/import.ts')).importHistory(path, options));

  program
    .command('prune')
    .summary('delete old records; their totals stay')
    .description(
      "Delete the turns, findings and runs of old sessions. Their totals stay, and Codex's files are not touched.",
    )
    .option(
      '--older-than <duration>',
      'since a session was last active, such as 90d (default: `retention`)',
      age,
    )
    .option('--dry-run', 'only say what would go')
    .option(...JSON_FLAG)
    .action(async (options) => (await import('./commands/prune.ts')).prune(options));
}

function addSetUp(program: Command): void {
  program
    .command('doctor')
    .summary('check the machine, Codex, its route, the recorder and the stack')
    .description(
      'Check the machine, Codex, its route, the recorder and the stack. Spends no model turn. Exits 1 on a failure.',
    )
    .argument('[arguments...]', "Codex's own, such as --profile NAME, --oss or -m MODEL")
    .option(...JSON_FLAG)
    .allowUnknownOption()
    .action(async (args, options) => (await import('./commands/doctor.ts')).doctor(args, options));

  program
    .command('demo')
    .summary('drill your Codex against a simulated model: no account, no tokens')
    .description(
      'Run the installed Codex against a simulated model: ordinary work, then the classic faults. ' +
        'Exits 1 if Blackbox misjudges one. Your own records and config are left alone.',
    )
    .argument('[scenarios...]', 'only these, by the names that --list gives')
    .option('--list', 'list every scenario, and run none')
    .option('--keep <folder>', 'keep the records in this new or empty folder')
    .option(...JSON_FLAG)
    .action(async (names, options) => (await import('./commands/demo.ts')).demo(names, options));

  program
    .command('config')
    .summary('show how Codex is routed')
    .enablePositionalOptions()
    .helpCommand(false)
    .command('codex')
    .description('Print the overrides that `run` would add, and the URL that each provider resolves to.')
    .argument('[arguments...]', "Codex's own, such as --profile NAME")
    .option('--desktop', 'print the line that routes Codex Desktop instead, and how to undo it')
    .option(...JSON_FLAG)
    .allowUnknownOption()
    .action(async (args, options) => (await import('./commands/config.ts')).configCodex(args, options));
}

function addCompletion(program: Command): void {
  program
    .command('completion')
    .summary("print a shell's completion script")
    .description(
      'Print the script that completes commands, flags and sessions. In ~/.bashrc or ~/.zshrc: eval "$(blackbox completion SHELL)". In config.fish: blackbox completion fish | source',
    )
    .argument('<shell>', 'bash, zsh or fish', oneOf(['bash', 'zsh', 'fish']))
    .action(async (shell) => (await import('./commands/completion.ts')).completion(shell));

  program
    .command('complete', { hidden: true })
    .argument('[words...]')
    .action(async (words) => (await import('./commands/completion.ts')).complete(program, words));
}
