import { EventEmitter } from 'node:events';
import type { ActionNote } from '../model/action.ts';
import type { Run, RunPlan, RunWork } from '../model/run.ts';
import type { ToolResult } from '../model/tool.ts';
import type { Purpose, Turn } from '../model/turn.ts';
import type { KeyedHash } from '../privacy/keyed-hash.ts';
import { RolloutFollower } from '../rollout/follower.ts';
import { Catalogue } from '../turns/catalogue.ts';
import { fuller, NO_WORK, withResult, withTurn } from './work.ts';

export function newRun(id: string, plan: RunPlan): Run {
  return { id, ...plan, processes: [], work: NO_WORK, findings: [], receipt: null };
}

/** A run with no verdict yet: it keeps the tally of the run's work. Emits `change`. */
export class LiveRun extends EventEmitter {
  readonly record: Run;
  /** Every session that it has touched, the hidden ones too. */
  readonly sessionIds = new Set<string>();
  catalogue = new Catalogue();
  supervisorLinks = 0;
  /** Whether it began under another recorder, which may have died with some of it unsaved. */
  isTakenOver = false;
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

  noteAsk({ action_id, tool, program, rule }: ActionNote): void {
    this.#change({ last_ask: { action_id, tool, program, rule } });
  }

  noteOutage(isUnreachable: boolean): void {
    if (isUnreachable === (this.record.work.unreachable_since !== null)) return;
    this.#change({ unreachable_since: isUnreachable ? Date.now() : null });
  }

  /** Its findings are those made since its start, so a clock that is set back takes the start with it. */
  noteClockJump(byMs: number): void {
    if (byMs > 0) return;
    const { first_request_at: first } = this.record.work;
    this.record.started_at += byMs;
    this.#change({ first_request_at: first === null ? null : first + byMs });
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
    if (turn.purpose !== 'prewarm') this.#change(withTurn(this.record.work, turn));
  }

  noteCaptureProblem(problem: string): void {
    const { capture_problems: known = [] } = this.record;
    if (known.includes(problem)) return;
    this.record.capture_problems = [...known, problem];
    this.emit('change');
  }

  /** Takes in another account of its work. */
  reconcile(other: RunWork): void {
    this.#change(fuller(this.record.work, other));
  }

  #counted(results: ToolResult[]): ToolResult[] {
    const work = results.reduce(withResult, this.record.work);
    if (work !== this.record.work) this.#change(work);
    return results;
  }

  #change(changes: Partial<RunWork>): void {
    this.record.work = { ...this.record.work, ...changes };
    this.emit('change');
  }
}
