import type { ToolResult } from '../model/tool.ts';
import type { Turn } from '../model/turn.ts';
import type { KeyedHash } from '../privacy/keyed-hash.ts';
import { RolloutFollower } from './follower.ts';

/** Follows the session files of threads that belong to no run. */
export class SessionFiles {
  readonly #codexHome: string;
  readonly #hash: KeyedHash;
  /** No exit ends such a thread, so its follower lasts as long as the recorder's memory of it. */
  readonly #followers = new WeakMap<object, RolloutFollower>();

  constructor(codexHome: string, hash: KeyedHash) {
    this.#codexHome = codexHome;
    this.#hash = hash;
  }

  join(session: { project: string | null }, thread: object, turn: Turn, onWire: ToolResult[]): ToolResult[] {
    const follower =
      this.#followers.get(thread) ?? new RolloutFollower(this.#codexHome, turn.thread_id, this.#hash);
    this.#followers.set(thread, follower);

    const results = follower.join(turn, onWire);
    // The wire names a project only inside a git repository.
    session.project ??= follower.workingFolder;
    return results;
  }
}
