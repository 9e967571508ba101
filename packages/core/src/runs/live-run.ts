import { EventEmitter } from 'node:events';
import type { Run, RunPlan, RunWork } from '../model/run.ts';
import type { ToolResult } from '../model/tool.ts';
import { hasOutput, isWork, type Purpose, type Turn, totalsOf } from '../model/turn.ts';
import { addTotals, NO_TOTALS } from '../model/usage.ts';
import type { KeyedHash } from '../privacy/keyed-hash.ts';
import { RolloutFollower } from '../rollout/follower.ts';
import { Catalogue } from '../turns/catalogue.ts';

export function newRun(id: string, plan: RunPlan): Run {
  const work: RunWork = {
    session_id: null,
    totals: NO_TOTALS,
    first_request_at: null,
    longest_silence_ms: 0,
    unreachable_since: null,
    completed_turns: 0,
    turns_with_output: 0,
    commands: 0,
    start_failures: {},
    blocked: false,
  };
  return { id, ...plan, processes: [], work, findings: [], receipt: null };
}

/** A run with no verdict yet: it keeps the tally of the run's work. Emits `change`. */
export class LiveRun extends EventEmitter {
  readonly record: Run;
  /** Every session that it has touched, the hidden ones too. */
  readonly sessionIds = new Set<string>();
  catalogue = new Catalogue();
  supervisorLinks = 0;
  readonly #hash: KeyedHash;
  readonly #files = new Map<string, { sessionId: string; follower: RolloutFollower }>();

  constructor(record: Run, hash: KeyedHash) {
    super();
    this.#hash = hash;
    this.record = record;
  }

  get id(): string {
    return this.record.id;
  }

  /** Answers whether the session is new to the run. */
  join(sessionId: string, purpose: Purpose): boolean {
    const { session_id: current } = this.record.work;
    const isMain = purpose === 'user' || (current === null && purpose !== 'background');
    if (isMain && current !== sessionId) this.#change({ session_id: sessionId });

    const isNew = !this.sessionIds.has(sessionId);
    this.sessionIds.add(sessionId);
    return isNew;
  }

  noteRequest(): void {
    if (this.record.work.first_request_at === null) this.#change({ first_request_at: Date.now() });
  }

  noteOutage(isUnreachable: boolean): void {
    if (isUnreachable === (this.record.work.unreachable_since !== null)) return;
    this.#change({ unreachable_since: isUnreachable ? Date.now() : null });
  }

  /** Joins what the wire says of a starting turn to what its thread's session file says. */
  joinSessionFile(turn: Turn, onWire: ToolResult[]): ToolResult[] {
    const file = this.#files.get(turn.thread_id) ?? {
      sessionId: turn.session_id,
      follower: new RolloutFollower(this.record.codex_home, turn.thread_id, this.#hash),
    };
    this.#files.set(turn.thread_id, file);
    return this.#counted(file.follower.join(turn, onWire));
  }

  /** The results that no request followed, each with its session's id. */
  lastResults(): [string, ToolResult][] {
    return [...this.#files.values()].flatMap(({ sessionId, follower }) =>
      this.#counted(follower.newResults()).map((result): [string, ToolResult] => [sessionId, result]),
    );
  }

  noteTurn(turn: Turn): void {
    if (turn.purpose === 'prewarm') return;
    const { work } = this.record;
    const isAnswer = isWork(turn) && turn.purpose !== 'compaction';
    // A reply that could not be read may have held anything, and is not held against the run.
    const mayHaveOutput = hasOutput(turn) || turn.uninspected === 'reply';
    this.#change({
      totals: addTotals(work.totals, totalsOf(turn)),
      longest_silence_ms: Math.max(work.longest_silence_ms, turn.longest_silence_ms ?? 0),
      completed_turns: work.completed_turns + Number(isAnswer && turn.status === 'completed'),
      turns_with_output: work.turns_with_output + Number(isAnswer && mayHaveOutput),
      blocked: work.blocked || (turn.status === 'blocked' && isWork(turn)),
    });
  }

  #counted(results: ToolResult[]): ToolResult[] {
    for (const { kind, start_failure: reason, failed } of results) {
      // An edit that worked is work, even where no command would start.
      if (kind !== 'command' && reason === null && !(kind === 'edit' && !failed)) continue;
      const { commands, start_failures: failures } = this.record.work;
      const start_failures =
        reason === null ? failures : { ...failures, [reason]: (failures[reason] ?? 0) + 1 };
      this.#change({ commands: commands + 1, start_failures });
    }
    return results;
  }

  #change(changes: Partial<RunWork>): void {
    this.record.work = { ...this.record.work, ...changes };
    this.emit('change');
  }
}
