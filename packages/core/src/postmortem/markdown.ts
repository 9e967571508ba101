import { markdownText } from '../model/markdown.ts';
import { SHORT_TURN_TABLE } from './history.ts';
import { type FindingEntry, type Outline, outlineOf } from './outline.ts';
import type { Postmortem } from './postmortem.ts';
import type { Section, Table } from './section.ts';

const FENCE = '```';

/** For a bug report. Recorded text never begins a line, where it could open a list or a heading. */
export function renderMarkdown(report: Postmortem): string {
  const outline = outlineOf(report, SHORT_TURN_TABLE);
  const blocks = [
    `# ${markdownText(outline.headline)}`,
    labelled('What happened', outline.summary),
    labelled('Next', outline.nextAction),
    outline.facts.map(([label, value]) => `- ${labelled(label, value)}`).join('\n'),
    ...outline.spending.flatMap(sectionBlocks),
    outline.findings.length > 0 && '## Findings',
    ...outline.findings.flatMap(findingBlocks),
    ...outline.history.flatMap(sectionBlocks),
    ...resumeBlocks(outline),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function labelled(label: string, text: string): string {
  return `**${label}:** ${markdownText(text)}`;
}

function sectionBlocks({ title, notes, table }: Section): string[] {
  return [`## ${title}`, ...notes.map(markdownText), table ? tableText(table) : ''];
}

function tableText({ columns, rows, gap }: Table): string {
  const line = (cells: string[]): string => `| ${cells.join(' | ')} |`;
  const body = rows.map(({ cells }) => line(cells.map(markdownText)));
  if (gap) body.splice(gap.before, 0, line([...columns.slice(1).map(() => '…'), `_${gap.text}_`]));
  const titles = line(columns.map(({ title }) => title));
  return [titles, line(columns.map(({ align }) => (align ? '--:' : '---'))), ...body].join('\n');
}

function findingBlocks({
  cause,
  standing,
  summary,
  nextLabel,
  nextAction,
  evidence,
}: FindingEntry): string[] {
  const items = [labelled('Seen', summary), labelled(nextLabel, nextAction)];
  if (evidence) items.push(labelled('Evidence', evidence));
  return [`### ${markdownText(`${cause} (${standing})`)}`, items.map((item) => `- ${item}`).join('\n')];
}

/** Each is one line that begins with Blackbox's own words, so neither can close its fence. */
function resumeBlocks({ resume }: Outline): string[] {
  if (!resume) return [];
  const fenced = (language: string, line: string): string => [FENCE + language, line, FENCE].join('\n');
  return [
    '## To continue',
    resume.command ? fenced('sh', resume.command) : '',
    fenced('text', resume.prompt),
  ];
}
