/** Recorded text as Markdown that shows it and does nothing else: no markup, link, image, mention or new line. */
export function markdownText(text: string): string {
  return text
    .replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069\u2028\u2029]+/gu, ' ')
    .split(/(`[^`|\\]+`)/)
    .map((part, index) => (index % 2 === 1 ? part : escaped(part)))
    .join('');
}

// An underscore inside a word is no emphasis, and names such as `stream_cut` are full of them.
function escaped(text: string): string {
  return text
    .replace(/[\\`*[\]<>|~&#!]|(?<![a-z\d])_|_(?![a-z\d])|:(?=\/\/)|(?<=www)\./gi, '\\$&')
    .replaceAll('@', '@\u200b');
}
