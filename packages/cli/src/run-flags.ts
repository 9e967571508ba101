import { type Command, Option } from 'commander';
import { count, dollars, duration, positiveCount, repeated } from './options.ts';
import { rulesOption } from './rules-commands.ts';

const SECOND = 1000;

export function addRunFlags(run: Command): Command {
  return run
    .optionsGroup('Watchdogs (durations such as 90s, 5m, 2h):')
    .addOption(
      new Option('--stdin <policy>', '`auto` closes a pipe that was left open and stays silent for 3 s')
        .choices(['auto', 'wait', 'close'])
        .default('auto', 'auto'),
    )
    .addOption(
      new Option('--start-timeout <duration>', 'end a headless run that makes no model request')
        .argParser(duration)
        .default(60 * SECOND, '60s'),
    )
    .option('--stall-timeout <duration>', 'cut a turn with no progress, so that Codex retries', duration)
    .addOption(
      new Option('--outage-timeout <duration>', 'end a headless run whose upstream stays unreachable')
        .argParser(duration)
        .default(600 * SECOND, '10m'),
    )
    .option('--timeout <duration>', 'end the run, whatever it is doing', duration)

    .optionsGroup("Checks (in Codex's working folder):")
    .option('--verify <command>', 'a shell command that must succeed after Codex')
    .addOption(
      new Option('--expect <path>', 'a file that the run must create or change; repeatable')
        .argParser(repeated)
        .default([], 'none'),
    )
    .option(
      '--attempts <count>',
      'while a check fails, resume the session, up to this many attempts in all',
      positiveCount,
      1,
    )

    .optionsGroup('Budget (subagents and attempts included; counts such as 500k, 2m):')
    .option('--max-tokens <count>', 'refuse requests once this many tokens are spent', count)
    .option('--max-cost <dollars>', 'refuse requests once this much is spent, at API prices', dollars)
    .option('--max-turns <count>', 'refuse requests past this many', count)

    .optionsGroup('Actions:')
    .addOption(rulesOption())

    .optionsGroup('Results:')
    .option('--watch', 'show events beside the run: on stderr, or in a tmux pane for the TUI')
    .option('--receipt <file>', 'write the verdict, its cause and the totals as JSON')
    .option('--report <file>', 'write the postmortem: .md, .html, .json, or else text')
    .option('--metrics-file <file>', "write this run's metrics as Prometheus text")
    .option('--capture', 'keep each request and response in the data folder, secrets masked')
    .option('--label <text>', 'name the run, for `runs --plan`');
}
