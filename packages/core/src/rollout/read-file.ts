import { DAY_MS } from '../model/calendar.ts';
import { codeOf, messageOf } from '../model/errors.ts';
import type { KeyedHash } from '../privacy/keyed-hash.ts';
import { endOfString } from '../wire/scan.ts';
import { visitFile } from './file-lines.ts';
import { type FileTurn, FileTurns } from './file-turns.ts';
import { glanceAt, type Line, parseLine } from './lines.ts';
import { RESULT_KINDS } from './results.ts';
import { type FileThread, idInName, threadOf } from './thread.ts';

export interface FileHistory {
  thread: FileThread;
  turns: FileTurn[];
  /** The numbers of the lines that are not JSON, or whose time cannot be true. */
  damaged: number[];
  /** Whether its last line is not JSON, as while Codex writes it. */
  isCut: boolean;
  /** Why it could not be read to its end. */
  fault: string | null;
  /** Whether that was the system's doing, and so may pass while the file stays as it is. */
  mayRecover: boolean;
}

const COUNTING = new Set([
  'turn_context',
  'task_started',
  'task_complete',
  'token_usage_record',
  'token_count',
]);
const INSTRUCTIONS = '"base_instructions":{"text":';
const LONGEST_WAIT_CALL = 2000;
const MAY_WAIT = /(?<!a)wait|sleep|write_stdin/;
const MOST_DAMAGED_LINES = 100_000;
// A time far ahead would be the latest session, and the latest quota, for good.
const EARLIEST_TIME = Date.UTC(2020, 0);
const FURTHEST_AHEAD_MS = 7 * DAY_MS;
const NO_HASH: KeyedHash = () => '';

/** Reads the first `size` bytes of a session file. With no `hash`, it reads only what the totals need. */
export function readSessionFile(path: string, size: number, hash: KeyedHash | null): FileHistory {
  const reader = new FileReader(path, hash);
  try {
    visitFile(path, size, (bytes, start, end) => reader.visit(bytes, start, end));
    return reader.history(null);
  } catch (error) {
    return { ...reader.history(messageOf(error)), mayRecover: codeOf(error) !== null };
  }
}

class FileReader {
  readonly #path: string;
  readonly #hash: KeyedHash | null;
  readonly #damaged: number[] = [];
  readonly #latestTime = Date.now() + FURTHEST_AHEAD_MS;
  #lines = 0;
  #lastUnparsed: number | null = null;
  #owner: { thread: FileThread; turns: FileTurns } | null = null;

  constructor(path: string, hash: KeyedHash | null) {
    this.#path = path;
    this.#hash = hash;
  }

  visit(bytes: Buffer, start: number, end: number): void {
    this.#lines += 1;
    if (start === end) return;
    const kind = glanceAt(bytes, start, end, this.#hash !== null);
    if (kind === 'session_meta') {
      this.#parse(withoutInstructions(bytes.subarray(start, end)));
    } else if (kind === null || COUNTING.has(kind) || (this.#hash && tellsConduct(kind))) {
      const text = bytes.toString('utf8', start, end);
      if (kind === 'token_usage_record') this.#parse(withoutRunningTotals(text));
      else if (kind !== 'token_count' || !this.#owner?.turns.readEcho(text)) this.#parse(text);
    } else if (kind === 'compacted') {
      // It repeats the conversation, and all that counts is its time, which comes first.
      const time = /\d[^"]+/.exec(bytes.toString('latin1', start, start + 60))?.[0] ?? '';
      this.#read({ kind, at: Date.parse(time), payload: {} });
    } else if (kind.endsWith('_call')) {
      const text = end - start < LONGEST_WAIT_CALL ? bytes.toString('latin1', start, end) : '';
      if (MAY_WAIT.test(text)) this.#parse(text);
      else this.#owner?.turns.skipCall();
    }
  }

  history(fault: string | null): FileHistory {
    return {
      thread: this.#owner?.thread ?? threadOf(this.#path, {}),
      turns: this.#owner?.turns.turns ?? [],
      damaged: this.#damaged,
      isCut: fault === null && this.#lastUnparsed === this.#lines,
      fault,
      mayRecover: false,
    };
  }

  #parse(text: string): void {
    // Trimming takes off a byte order mark too.
    const trimmed = text.trim();
    const line = parseLine(trimmed);
    if (line) this.#read(line);
    if (line || trimmed === '') return;
    this.#lastUnparsed = this.#lines;
    this.#noteDamage();
  }

  #noteDamage(): void {
    if (this.#damaged.push(this.#lines) >= MOST_DAMAGED_LINES) throw new Error('too many lines are damaged');
  }

  #read(line: Line): void {
    if (Number.isNaN(line.at)) return;
    if (line.at < EARLIEST_TIME || line.at > this.#latestTime) {
      this.#noteDamage();
      return;
    }
    if (!this.#owner) {
      const thread = threadOf(this.#path, this.#isOwnMeta(line) ? line.payload : {});
      this.#owner = { thread, turns: new FileTurns(thread, this.#hash ?? NO_HASH) };
    }
    this.#owner.turns.read(line);
  }

  /** Where the first line of a fork or a subagent is damaged, the next `session_meta` is its parent's. */
  #isOwnMeta({ kind, payload }: Line): boolean {
    if (kind !== 'session_meta') return false;
    const named = idInName(this.#path);
    return this.#damaged.length === 0 || named === null || named === payload.id;
  }
}

function tellsConduct(kind: string): boolean {
  return kind === 'message' || /_call(_output)?$/.test(kind) || RESULT_KINDS.includes(kind);
}

/** They are nearly all of the line. */
function withoutInstructions(meta: Buffer): string {
  const key = meta.indexOf(`${INSTRUCTIONS}"`);
  const open = key + INSTRUCTIONS.length;
  const end = key === -1 ? -1 : endOfString(meta, open);
  return end === -1 ? meta.toString() : `${meta.toString('utf8', 0, open)}""${meta.toString('utf8', end)}`;
}

/** They are half of the line, and follow all that is needed of it. */
function withoutRunningTotals(record: string): string {
  const end = record.indexOf('},"turn_token_usage":');
  return end === -1 ? record : `${record.slice(0, end)}}}}`;
}
