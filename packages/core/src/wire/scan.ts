// Finds the structure of a JSON request without building it: most of a request is history that was seen
// before, and JSON.parse of a 4 MB body would hold up every other stream for 20 ms.
import { crc32 } from 'node:zlib';
import { parseJson } from '../model/json.ts';
import { sumOf } from '../model/lists.ts';
import { DEEPEST_NESTING, MOST_INPUT_ITEMS, MOST_JSON_VALUES } from './limits.ts';

export interface Span {
  start: number;
  end: number;
}

export interface Item extends Span {
  checksum: number;
  /** Its strings that are images, quotes and all. */
  images: Span[];
}

interface Outline {
  /** The value of each top-level key. */
  members: Map<string, Span>;
  /** The elements of `input`, where that is an array. */
  items: Item[];
  images: Span[];
}

const [QUOTE, BACKSLASH, COMMA, COLON] = [0x22, 0x5c, 0x2c, 0x3a];
const [OPEN_BRACE, CLOSE_BRACE, OPEN_BRACKET, CLOSE_BRACKET] = [0x7b, 0x7d, 0x5b, 0x5d];
const SPACE = 0x20;
const IMAGE_PREFIX = 'data:image';
const SMALLEST_IMAGE = 256;
const DENSE_ESCAPES_WINDOW = 48;
const LONGEST_PARSED_UNSEEN = 256 * 1024;
const MOST_MEMBERS = 1000;

/** Throws where the bytes are not shaped like a JSON object, or pass a limit. What is inside a value is not checked. */
export function outline(bytes: Buffer): Outline {
  return new Scanner(bytes).readRequest();
}

/** `undefined` where the text is not JSON, or is long and so shaped that parsing it could take gigabytes. */
export function parseWithinLimits(text: string): unknown {
  try {
    if (text.length > LONGEST_PARSED_UNSEEN) outline(Buffer.from(text));
  } catch {
    return undefined;
  }
  return parseJson(text);
}

export function lengthOf(spans: Span[]): number {
  return sumOf(spans, ({ start, end }) => end - start);
}

export function checksumOf(bytes: Buffer, { start, end }: Span): number {
  return crc32(bytes.subarray(start, end));
}

/**
 * Just after the string that opens at `open`, or -1 where it does not end. A native search leaps over long plain
 * text; stepping is quicker over short strings and dense escapes.
 */
export function endOfString(bytes: Buffer, open: number): number {
  let position = open + 1;

  for (;;) {
    for (const stop = position + DENSE_ESCAPES_WINDOW; position < stop; position += 1) {
      const byte = bytes[position];
      if (byte === QUOTE) return position + 1;
      if (byte === BACKSLASH) position += 1;
    }

    const quote = bytes.indexOf(QUOTE, position);
    if (quote === -1) return -1;
    let backslashes = 0;
    while (bytes[quote - 1 - backslashes] === BACKSLASH) backslashes += 1;
    if (backslashes % 2 === 0) return quote + 1;
    position = quote + 1;
  }
}

class Scanner {
  readonly #bytes: Buffer;
  readonly #outline: Outline = { members: new Map(), items: [], images: [] };
  #position = 0;
  #values = 0;

  constructor(bytes: Buffer) {
    this.#bytes = bytes;
  }

  readRequest(): Outline {
    this.#eachElement(OPEN_BRACE, CLOSE_BRACE, MOST_MEMBERS, () => this.#readMember());
    if (this.#peek() !== undefined) this.#fail();
    return this.#outline;
  }

  #readMember(): void {
    const name = this.#skipValue();
    const key = String(JSON.parse(this.#bytes.toString('utf8', name.start, name.end)));
    if (!this.#take(COLON)) this.#fail();

    const isArray = this.#peek() === OPEN_BRACKET;
    const start = this.#position;
    if (key === 'input') this.#outline.items = [];
    if (key === 'input' && isArray) {
      this.#eachElement(OPEN_BRACKET, CLOSE_BRACKET, MOST_INPUT_ITEMS, () => this.#readItem());
    } else {
      this.#skipValue();
    }
    this.#outline.members.set(key, { start, end: this.#position });
  }

  #readItem(): void {
    const imagesBefore = this.#outline.images.length;
    const span = this.#skipValue();
    this.#outline.items.push({
      start: span.start,
      end: span.end,
      checksum: checksumOf(this.#bytes, span),
      images: this.#outline.images.slice(imagesBefore),
    });
  }

  #eachElement(open: number, close: number, most: number, readElement: () => void): void {
    if (!this.#take(open)) this.#fail();
    if (this.#take(close)) return;
    let count = 0;
    do readElement();
    while (++count < most && this.#take(COMMA));
    if (!this.#take(close)) this.#fail();
  }

  #skipValue(): Span {
    this.#peek();
    const bytes = this.#bytes;
    const start = this.#position;
    let position = start;
    let depth = 0;

    for (;;) {
      const byte = bytes[position] ?? this.#fail();
      const closes = byte === CLOSE_BRACE || byte === CLOSE_BRACKET;
      if (depth === 0 && (closes || byte === COMMA || byte === COLON || byte <= SPACE)) break;
      const opens = byte === OPEN_BRACE || byte === OPEN_BRACKET;
      if (opens) depth += 1;
      else if (closes) depth -= 1;
      if ((opens || byte === COMMA) && (++this.#values > MOST_JSON_VALUES || depth > DEEPEST_NESTING))
        this.#fail();
      position = byte === QUOTE ? this.#skipString(position) : position + 1;
    }

    if (position === start) this.#fail();
    this.#position = position;
    return { start, end: position };
  }

  #skipString(open: number): number {
    const end = endOfString(this.#bytes, open);
    if (end === -1) this.#fail();
    const mayBeImage = end - open > SMALLEST_IMAGE && this.#bytes[open + 5] === COLON;
    if (
      mayBeImage &&
      this.#bytes.toString('latin1', open + 1, open + 1 + IMAGE_PREFIX.length) === IMAGE_PREFIX
    ) {
      this.#outline.images.push({ start: open, end });
    }
    return end;
  }

  /** The next byte that is not white space. */
  #peek(): number | undefined {
    while ((this.#bytes[this.#position] ?? Number.POSITIVE_INFINITY) <= SPACE) this.#position += 1;
    return this.#bytes[this.#position];
  }

  #take(byte: number): boolean {
    if (this.#peek() !== byte) return false;
    this.#position += 1;
    return true;
  }

  #fail(): never {
    throw new SyntaxError(`Not a JSON object within the limits, near byte ${this.#position}`);
  }
}
