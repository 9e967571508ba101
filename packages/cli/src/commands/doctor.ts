import { findHome } from '@blackbox/core/home/paths';
import { EXIT } from '@blackbox/core/model/errors';
import { type CheckResult, examine } from '../doctor/examine.ts';
import type { JsonOption } from '../options.ts';
import { colorsFor, inert, print, printJson } from '../output/terminal.ts';
import { refuseMistypedFlags } from '../spelling.ts';

const STATUS_COLORS = { ok: 'green', skipped: 'dim', warning: 'yellow', failed: 'red' } as const;
const STATUS_WIDTH = 9;

export async function doctor(codexArgs: string[], { json }: JsonOption): Promise<void> {
  refuseMistypedFlags(codexArgs, ['--json']);
  const checks = await examine(findHome(), codexArgs);
  const ok = checks.every(({ status }) => status !== 'failed');

  if (json) printJson({ schema: 1, ok, checks });
  else printChecks(checks);
  if (!ok) process.exitCode = EXIT.failure;
}

function printChecks(checks: CheckResult[]): void {
  const colors = colorsFor(process.stdout);
  const nameWidth = Math.max(...checks.map(({ name }) => name.length)) + 2;
  const nextLine = `\n${' '.repeat(STATUS_WIDTH + nameWidth)}`;

  for (const { name, status, detail, fix } of checks) {
    const lines = [...detail.split('\n'), ...(fix ? [`Fix: ${fix}`] : [])];
    const label = colors[STATUS_COLORS[status]](status.padEnd(STATUS_WIDTH));
    print(label + name.padEnd(nameWidth) + lines.map(inert).join(nextLine));
  }
}
