import { alignedTable } from '../model/table.ts';
import { SHORT_TURN_TABLE } from './history.ts';
import { type FindingEntry, outlineOf } from './outline.ts';
import type { Postmortem } from './postmortem.ts';
import type { Row, Section, Table } from './section.ts';

const WIDEST_CELL = 60;

/** Plain text, with no colour and no regard to the terminal's width, so that it is the same everywhere. */
export function renderText(report: Postmortem): string {
  const outline = outlineOf(report, SHORT_TURN_TABLE);
  const { resume } = outline;
  const blocks = [
    [outline.headline, outline.summary, `Next: ${outline.nextAction}`],
    outline.facts.map(([label, value]) => `${label.padEnd(11)}${value}`),
    ...outline.spending.map(sectionLines),
    titled('Findings', outline.findings.flatMap(findingLines)),
    ...outline.history.map(sectionLines),
    titled('To continue', resume ? [resume.command ?? [], resume.prompt].flat() : []),
  ];
  const paragraphs = blocks.filter((lines) => lines.length > 0).map((lines) => lines.join('\n'));
  return `${paragraphs.join('\n\n')}\n`;
}

function titled(title: string, lines: string[]): string[] {
  return lines.length === 0 ? [] : [title.toUpperCase(), ...lines.map((line) => `  ${line}`)];
}

function sectionLines({ title, notes, table }: Section): string[] {
  return titled(title, [...notes, ...(table ? tableLines(table) : [])]);
}

function tableLines({ columns, rows, gap }: Table): string[] {
  const withCells = columns.map((column, index) => ({
    ...column,
    widest: WIDEST_CELL,
    cell: ({ cells }: Row) => cells[index] ?? '',
  }));
  const lines = alignedTable(withCells, rows).split('\n');
  return gap ? lines.toSpliced(1 + gap.before, 0, `   … ${gap.text}`) : lines;
}

function findingLines(entry: FindingEntry): string[] {
  const { cause, standing, summary, excerpts, nextLabel, nextAction, evidence } = entry;
  const details = [
    summary,
    ...excerpts,
    `${nextLabel}: ${nextAction}`,
    ...(evidence ? [`Evidence: ${evidence}`] : []),
  ];
  return [`${cause} (${standing})`, ...details.map((line) => `  ${line}`)];
}
