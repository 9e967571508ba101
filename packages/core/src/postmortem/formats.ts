export const FORMATS = ['text', 'markdown', 'html', 'json'] as const;
export type Format = (typeof FORMATS)[number];

const BY_EXTENSION = new Map<string, Format>([
  ['md', 'markdown'],
  ['markdown', 'markdown'],
  ['htm', 'html'],
  ['html', 'html'],
  ['json', 'json'],
]);

/** Text, unless the file's extension names another. */
export function formatOfFile(path: string): Format {
  return BY_EXTENSION.get(/\.(\w+)$/.exec(path.toLowerCase())?.[1] ?? '') ?? 'text';
}
