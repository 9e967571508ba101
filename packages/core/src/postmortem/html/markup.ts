import { inert } from '../../model/inert.ts';

/** HTML or SVG that is safe as it stands. Any other string is escaped where it is put in. */
export class Markup {
  readonly source: string;

  constructor(source: string) {
    this.source = source;
  }
}

type Content = Markup | string | number | false | null | undefined | Content[];

export function html(parts: TemplateStringsArray, ...contents: Content[]): Markup {
  const pieces = parts.map((part, index) => part.replace(/\n\s+/g, '\n') + sourceOf(contents[index]));
  return new Markup(pieces.join(''));
}

/** Blackbox's messages put commands and flags in backticks. */
export function prose(text: string): Markup[] {
  return text
    .split(/`([^`]+)`/)
    .map((part, index) => (index % 2 === 1 ? html`<code>${part}</code>` : html`${part}`));
}

function sourceOf(content: Content): string {
  if (content instanceof Markup) return content.source;
  if (Array.isArray(content)) return content.map(sourceOf).join('');
  // Numbers are coordinates, and a tenth of a pixel is enough.
  if (typeof content === 'number') return String(Math.round(content * 10) / 10);
  return inert(content || '').replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
