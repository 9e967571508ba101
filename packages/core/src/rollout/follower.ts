import { closeSync, fstatSync, openSync, readdirSync, readSync } from 'node:fs';
import { join } from 'node:path';
import type { ToolResult } from '../model/tool.ts';
import type { Turn } from '../model/turn.ts';
import type { KeyedHash } from '../privacy/keyed-hash.ts';
import { type RolloutEntry, readLines } from './lines.ts';

const DAY_MS = 24 * 3600 * 1000;
// Reading blocks the recorder, so of a long history or a huge output only the end is read.
const LONGEST_READ = 4 * 1024 * 1024;

/**
 * Follows one thread's session file. Codex writes a line before the request that follows it, so reading
 * at the start of each turn, and once at the end of the run, misses nothing.
 */
export class RolloutFollower {
  /** The effective context window, whatever set it. */
  window: number | null = null;
  workingFolder: string | null = null;
  readonly #codexHome: string;
  readonly #threadId: string;
  readonly #hash: KeyedHash;
  #path: string | null = null;
  #offset: number | null = null;

  constructor(codexHome: string, threadId: string, hash: KeyedHash) {
    this.#codexHome = codexHome;
    this.#threadId = threadId;
    this.#hash = hash;
  }

  /** Gives a starting turn the file's window, and its results together with the wire's. */
  join(turn: Turn, onWire: ToolResult[]): ToolResult[] {
    const results = joinResults(this.newResults(), onWire);
    // The file states a window for a model that Codex does not know too, but that one is a guess.
    if (turn.context_window !== null) turn.context_window = this.window ?? turn.context_window;
    return results;
  }

  /** The results written since the last call. None where there is no file, as under `--ephemeral`. */
  newResults(): ToolResult[] {
    // What a file holds at first sight is history: an earlier run's, or a parent's that a fork repeats.
    const isHistory = this.#offset === null;
    const results: ToolResult[] = [];
    for (const entry of this.#newEntries()) {
      if (entry.type === 'task_started') this.window = entry.window;
      if (entry.type === 'turn_context') this.workingFolder = entry.cwd;
      if (entry.type === 'tool_result' && !isHistory)
        results.push({ thread_id: this.#threadId, ...entry.result });
    }
    return results;
  }

  #newEntries(): RolloutEntry[] {
    this.#path ??= this.#find();
    if (this.#path === null) return [];

    let file: number | undefined;
    try {
      file = openSync(this.#path, 'r');
      const { size } = fstatSync(file);
      const start = Math.min(size, Math.max(this.#offset ?? 0, size - LONGEST_READ));
      const bytes = Buffer.allocUnsafe(size - start);
      const { entries, used } = readLines(
        bytes.subarray(0, readSync(file, bytes, 0, bytes.length, start)),
        this.#hash,
      );
      this.#offset = start + used;
      return entries;
    } catch {
      // Archived or deleted meanwhile. The wire still has what it has.
      return [];
    } finally {
      if (file !== undefined) closeSync(file);
    }
  }

  /** A thread's id begins with its time. Folders go by Codex's local date, which is within a day of that. */
  #find(): string | null {
    const createdAt = Number.parseInt(this.#threadId.replace('-', '').slice(0, 12), 16);
    if (!/^[\da-f-]{36}$/.test(this.#threadId) || Number.isNaN(createdAt)) return null;

    for (const time of [createdAt, createdAt - DAY_MS, createdAt + DAY_MS]) {
      const folder = join(
        this.#codexHome,
        'sessions',
        ...new Date(time).toISOString().slice(0, 10).split('-'),
      );
      const name = namesIn(folder).find((candidate) => candidate.endsWith(`${this.#threadId}.jsonl`));
      if (name) return join(folder, name);
    }
    return null;
  }
}

/** The session file has every command's exit code, which code mode keeps off the wire. The wire has the other tools. */
function joinResults(inFile: ToolResult[], onWire: ToolResult[]): ToolResult[] {
  const isInFile = ({ kind, call_hash }: ToolResult): boolean =>
    inFile.some(
      (result) =>
        kind === 'script' || (kind !== 'wait' && result.kind === kind) || result.call_hash === call_hash,
    );
  return [...inFile, ...onWire.filter((result) => !isInFile(result))];
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}
