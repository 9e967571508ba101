import type { Cause } from '@blackbox/core/model/causes';
import { formatCost, formatShortCount, plural } from '@blackbox/core/model/format';
import type { Group } from '@blackbox/simulator/drills/catalogue';
import type { Drill } from '@blackbox/simulator/drills/drill';
import wrapAnsi from 'wrap-ansi';
import { type Colors, inert, terminalWidth } from '../output/terminal.ts';
import type { Outcome } from './perform.ts';

const INDENT = ' '.repeat(6);
const NARROWEST = 20;

export function outcomeText(outcome: Outcome, colors: Colors): string {
  const { drill, receipt, misses } = outcome;
  const mark = misses.length === 0 ? colors.green('ok  ') : colors.red('MISS');
  const causes = `expected ${drill.expected?.cause ?? 'no alarm'}, named ${namedIn(outcome).join(' and ') || 'none'}`;
  const { totals, verdict, exit_code } = receipt;
  const spent = `${plural(totals.turns, 'turn')}, ${formatShortCount(totals.total_tokens)} tokens, ${formatCost(totals)}`;
  const found = receipt.findings.find(({ cause }) => cause === drill.expected?.cause);

  return [
    `${mark}  ${hanging(`${colors.bold(drill.name)}: ${causes}`)}`,
    ...[
      colors.dim(drill.story),
      ...(found ? [inert(found.summary)] : []),
      colors.dim(`${verdict}, exit ${exit_code} · ${spent}`),
      ...misses.map((miss) => colors.red(inert(miss))),
    ].map((line) => INDENT + hanging(line)),
  ].join('\n');
}

export function outcomeJson(outcome: Outcome): object {
  const { drill, receipt, misses } = outcome;
  return { ...drillJson(drill), named: namedIn(outcome), passed: misses.length === 0, misses, receipt };
}

export function drillJson({ name, story, expected }: Drill): object {
  return { name, story, expected: expected?.cause ?? null };
}

export function listText(groups: Group[], colors: Colors): string {
  const entry = ({ name, story, expected }: Drill): string =>
    `  ${colors.bold(name)}${expected ? colors.dim(` (${expected.cause})`) : ''}\n${INDENT}${hanging(story)}`;
  return groups
    .map(({ title, drills }) => [colors.underline(title), ...drills.map(entry)].join('\n'))
    .join('\n\n');
}

/** The causes raised above info, and the expected one at any severity. */
function namedIn({ drill, receipt }: Outcome): Cause[] {
  const named = receipt.findings.filter(
    ({ cause, severity }) => severity !== 'info' || cause === drill.expected?.cause,
  );
  return [...new Set(named.map(({ cause }) => cause))];
}

function hanging(text: string): string {
  const width = terminalWidth();
  if (width === null) return text;
  return wrapAnsi(text, Math.max(NARROWEST, width - INDENT.length)).replaceAll('\n', `\n${INDENT}`);
}
