import { EXIT, messageOf, UserError } from '@blackbox/core/model/errors';
import { CommanderError } from 'commander';
import { say } from './output/terminal.ts';
import { createProgram } from './program.ts';

createProgram()
  .parseAsync()
  .catch((error) => {
    process.exitCode = report(error);
  });

function report(error: unknown): number {
  // Commander has printed its own message.
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT.usage;

  say(messageOf(error));
  if (process.env.BLACKBOX_DEBUG) console.error(error);
  return error instanceof UserError ? error.exitCode : EXIT.failure;
}
