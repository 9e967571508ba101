import { asObject, asText, type JsonObject } from '../model/json.ts';
import type { PrefixChange } from '../model/turn.ts';
import type { KeyedHash } from '../privacy/keyed-hash.ts';
import { shortName } from '../privacy/redact.ts';
import { type Bookmark, movedOn, type Unread } from './bookmark.ts';
import { METADATA_KEY } from './identity.ts';
import { leadingType } from './reply.ts';
import { checksumOf, type Item, lengthOf, outline, type Span } from './scan.ts';
import { readToolOutput, type ToolOutput, textOf } from './tool-output.ts';

/** Checksums of the parts that a prompt cache depends on. They stay in memory. */
export interface Prefix {
  parts: Record<'model' | 'instructions' | 'tools' | 'settings', number>;
  /** `null` where the request continues a previous response and so sends only what is new. */
  items: number[] | null;
}

export interface RequestFacts {
  bytes: number;
  imageBytes: number;
  model: string | null;
  effort: string | null;
  metadata: string | null;
  isPrewarm: boolean;
  isCompaction: boolean;
  prefix: Prefix;
  /** A checksum of the last input item, by which a repeated request is known. */
  lastItem: number | null;
  /** Whether the input ends in the model's own words, with nothing for it to answer. */
  endsInReply: boolean;
  /** The outputs at the end of the input, by call id. */
  toolOutputs: Map<string, ToolOutput>;
  /** Kept while the turn lasts, to recognise it when an error message quotes it. */
  conversation: string;
  /** The part of `conversation` that is a new message from the user. Later turns may not send it again. */
  prompt: string | null;
  /** For reading the thread's next request. */
  bookmark: Bookmark;
}

const EXCERPTED_ITEMS = 6;
const BYTES_AT_EACH_END = 4096;
const LONGEST_TAIL = 128;
const IMAGE_KEY = '"image_url":';

/** `null` where the request cannot be read. */
export function readRequest({ chunks, bookmark }: Unread, hash: KeyedHash): RequestFacts | null {
  try {
    return describe(chunks.length === 1 && chunks[0] ? chunks[0] : Buffer.concat(chunks), bookmark, hash);
  } catch {
    return null;
  }
}

export function comparePrefixes(before: Prefix, now: Prefix): PrefixChange | null {
  const parts = Object.keys(now.parts) as (keyof Prefix['parts'])[];
  const part = parts.find((name) => before.parts[name] !== now.parts[name]);
  if (part) return part;
  if (now.items === null) return 'intact';
  if (before.items === null) return null;

  const index = before.items.findIndex((checksum, position) => checksum !== now.items?.[position]);
  return index === -1 ? 'intact' : `input[${index}]`;
}

function describe(bytes: Buffer, bookmark: Bookmark, hash: KeyedHash): RequestFacts {
  const { members, items, images } = outline(bytes);
  const parse = (span?: Span): unknown => span && JSON.parse(bytes.toString('utf8', span.start, span.end));
  const checksum = (span?: Span): number => (span ? checksumOf(bytes, span) : 0);
  const name = (value: unknown): string | null => (asText(value) === null ? null : shortName(String(value)));

  const { settled } = bookmark;
  const checksums = settled.checksums.concat(items.map((item) => item.checksum));
  const tail = newItems(bytes, items);
  const input = members.get('input');
  // With `--oss`, Codex has LM Studio load the model by asking for one token of nothing.
  const loadsModel = parse(members.get('max_output_tokens')) === 1 && parse(input) === '';
  const newest = items.length === 0 && input ? [input] : items.slice(-EXCERPTED_ITEMS);
  const prompt = items.slice(items.length - tail.length)[tail.findLastIndex(({ role }) => role === 'user')];

  return {
    bytes: bytes.length + settled.end - settled.start,
    imageBytes: lengthOf(images) + settled.imageBytes,
    model: name(parse(members.get('model'))),
    effort: name(asObject(parse(members.get('reasoning'))).effort),
    metadata: asText(asObject(parse(members.get('client_metadata')))[METADATA_KEY]),
    isPrewarm: parse(members.get('generate')) === false || loadsModel,
    isCompaction: tail.at(-1)?.type === 'compaction_trigger',
    prefix: {
      parts: {
        model: checksum(members.get('model')),
        instructions: checksum(members.get('instructions')),
        tools: checksum(members.get('tools')),
        settings: checksum(members.get('reasoning')) ^ checksum(members.get('prompt_cache_key')),
      },
      items: asText(parse(members.get('previous_response_id'))) ? null : checksums,
    },
    lastItem: checksums.at(-1) ?? null,
    endsInReply: items.length > 0 && tail.length === 0,
    toolOutputs: new Map(
      tail
        .filter(isToolOutput)
        .map((item) => [String(item.call_id), readToolOutput(textOf(item.output), hash)]),
    ),
    conversation: newest
      .map((span) => excerpt(bytes, span))
      // Codex's descriptions of its tools share many phrases with ordinary errors.
      .filter((text) => leadingType(text) !== 'additional_tools')
      .join('\n'),
    prompt: prompt ? excerpt(bytes, prompt) : null,
    // The next reading needs the excerpted items again, and the model's last words, at which its tail begins.
    bookmark: movedOn(bookmark, bytes, items, Math.max(EXCERPTED_ITEMS, tail.length + 1)),
  };
}

/** A server that quotes a long text quotes its start or its end. */
function excerpt(bytes: Buffer, { start, end }: Span): string {
  if (end - start <= 2 * BYTES_AT_EACH_END) return bytes.toString('utf8', start, end);
  const head = bytes.toString('utf8', start, start + BYTES_AT_EACH_END);
  return `${head}\n${bytes.toString('utf8', end - BYTES_AT_EACH_END, end)}`;
}

/** What follows the model's last words: tool outputs, and whatever Codex or the user added after them. */
function newItems(bytes: Buffer, items: Item[]): JsonObject[] {
  const tail: JsonObject[] = [];
  for (const span of items.slice(-LONGEST_TAIL).reverse()) {
    const item = asObject(JSON.parse(withoutImages(bytes, span)));
    if (item.role === 'assistant' || /(_call|^reasoning)$/.test(String(item.type))) break;
    tail.unshift(item);
  }
  return tail;
}

/** An image is nearly all of its item, and tells nothing. A tool's text can look like one, and stays. */
function withoutImages(bytes: Buffer, { start, end, images }: Item): string {
  let text = '';
  let position = start;
  for (const image of images) {
    if (bytes.toString('latin1', image.start - IMAGE_KEY.length, image.start) !== IMAGE_KEY) continue;
    text += `${bytes.toString('utf8', position, image.start)}""`;
    position = image.end;
  }
  return text + bytes.toString('utf8', position, end);
}

function isToolOutput(item: JsonObject): boolean {
  return String(item.type).endsWith('_output');
}
