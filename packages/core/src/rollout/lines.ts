import { asObject, asText, isObject, type JsonObject } from '../model/json.ts';
import { parseWithinLimits } from '../wire/scan.ts';

/** One line of a session file. `kind` is the innermost of its types: the line's, its payload's or its item's. */
export interface Line {
  kind: string;
  /** Epoch milliseconds. */
  at: number;
  payload: JsonObject;
}

export const NEWLINE = 0x0a;

const CARRIAGE_RETURN = 0x0d;
const CLOSING_BRACE = 0x7d;
const HEAD_BYTES = 140;
const ITEM_HEAD_BYTES = 320;
const HEAD =
  /^\{"timestamp": ?"[^"]*", ?(?:"ordinal": ?\d+, ?)?"type": ?"(?:(?:event_msg|response_item)", ?"payload": ?\{"type": ?")?(\w+)"/;
const ITEM_HEAD = /"item": ?\{"type": ?"(\w+)"/;
const WRAPPERS = new Set<unknown>(['event_msg', 'response_item']);

/**
 * Most lines, and nearly all the bytes, are the conversation itself, and their first bytes tell them apart.
 * `null` for a line that is cut, or not laid out as Codex does it: only parsing tells what that is.
 * Without `tellsItems`, the kind of any item is `item_completed`.
 */
export function glanceAt(bytes: Buffer, start: number, end: number, tellsItems = true): string | null {
  if (bytes[bytes[end - 1] === CARRIAGE_RETURN ? end - 2 : end - 1] !== CLOSING_BRACE) return null;
  const kind = HEAD.exec(bytes.toString('latin1', start, Math.min(end, start + HEAD_BYTES)))?.[1];
  if (kind === undefined || WRAPPERS.has(kind)) return null;
  if (kind !== 'item_completed' || !tellsItems) return kind;
  return ITEM_HEAD.exec(bytes.toString('latin1', start, Math.min(end, start + ITEM_HEAD_BYTES)))?.[1] ?? null;
}

/** `null` for a damaged line. The oldest files have lines with no time, whose `at` is not a number. */
export function parseLine(text: string): Line | null {
  const line = parseWithinLimits(text);
  if (!isObject(line)) return null;
  const payload = asObject(line.payload);
  const kind = WRAPPERS.has(line.type) ? payload.type : line.type;
  return {
    kind: asText(kind === 'item_completed' ? asObject(payload.item).type : kind) ?? '',
    at: Date.parse(asText(line.timestamp) ?? ''),
    payload,
  };
}

export type LineVisitor = (bytes: Buffer, start: number, end: number) => void;

/** Visits whole lines, and answers how many bytes those were: a line that is still being written is left. */
export function visitLines(bytes: Buffer, visit: LineVisitor): number {
  let start = 0;
  for (let end = bytes.indexOf(NEWLINE); end !== -1; end = bytes.indexOf(NEWLINE, start)) {
    visit(bytes, start, end);
    start = end + 1;
  }
  return start;
}

/** Codex's ids of threads and prompts are UUIDs that begin with their time. `null` for any other id. */
export function timeInId(id: string): number | null {
  if (!/^[\da-f]{8}-[\da-f]{4}-7[\da-f-]{21}$/.test(id)) return null;
  return Number.parseInt(id.slice(0, 8) + id.slice(9, 13), 16);
}
