import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { asNumber, asText } from '../model/json.ts';
import type { ToolResult } from '../model/tool.ts';
import type { Turn } from '../model/turn.ts';
import type { KeyedHash } from '../privacy/keyed-hash.ts';
import { findSessionFile } from './find-file.ts';
import { glanceAt, type Line, parseLine, visitLines } from './lines.ts';
import { joinResults, RESULT_KINDS, resultIn } from './results.ts';

// Reading blocks the recorder, so of a long history or a huge output only the end is read.
const LONGEST_READ = 4 * 1024 * 1024;
const FOLLOWED = new Set<string | null>(['task_started', 'turn_context', ...RESULT_KINDS]);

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
    for (const line of this.#newLines()) {
      if (line.kind === 'task_started') this.window = asNumber(line.payload.model_context_window);
      else if (line.kind === 'turn_context') this.workingFolder = asText(line.payload.cwd);
      else if (!isHistory) results.push(resultIn(line, this.#threadId, this.#hash));
    }
    return results;
  }

  #newLines(): Line[] {
    this.#path ??= findSessionFile(this.#codexHome, this.#threadId);
    if (this.#path === null) return [];

    let file: number | undefined;
    try {
      file = openSync(this.#path, 'r');
      const { size } = fstatSync(file);
      const start = Math.min(size, Math.max(this.#offset ?? 0, size - LONGEST_READ));
      const bytes = Buffer.allocUnsafe(size - start);
      const read = bytes.subarray(0, readSync(file, bytes, 0, bytes.length, start));
      const lines: (Line | null)[] = [];
      const used = visitLines(read, (_bytes, from, to) => {
        if (FOLLOWED.has(glanceAt(read, from, to))) lines.push(parseLine(read.toString('utf8', from, to)));
      });
      this.#offset = start + used;
      return lines.filter((line) => line !== null);
    } catch {
      // Archived or deleted meanwhile. The wire still has what it has.
      return [];
    } finally {
      if (file !== undefined) closeSync(file);
    }
  }
}
