// Control characters, and the marks that reorder text.
const NOT_TEXT = /[\p{Cc}\u200e\u200f\u202a-\u202e\u2066-\u2069\u2028\u2029]/gu;

/** Recorded text on one line, with nothing in it that a terminal would act on. */
export function inert(text: string): string {
  return text.replace(NOT_TEXT, (character) => (/\s/.test(character) ? ' ' : '\ufffd'));
}

/** JSON leaves some characters as they are that a terminal would act on. */
export function jsonText(value: unknown, indent = 0): string {
  const escaped = (character: string): string =>
    `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value, null, indent).replace(/[\u007f-\u009f\u2028-\u202e\u2066-\u2069]/g, escaped);
}
