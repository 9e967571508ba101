import { jsonText } from '../model/inert.ts';
import type { Format } from './formats.ts';
import { renderHtml } from './html/page.ts';
import { renderMarkdown } from './markdown.ts';
import type { Postmortem } from './postmortem.ts';
import { renderText } from './text.ts';

const RENDERERS: Record<Format, (report: Postmortem) => string> = {
  text: renderText,
  markdown: renderMarkdown,
  html: renderHtml,
  json: (report) => `${jsonText(report)}\n`,
};

/** A whole file, with its last newline. Nothing that this imports needs Node, so a browser can call it. */
export function renderPostmortem(report: Postmortem, format: Format): string {
  return RENDERERS[format](report);
}
