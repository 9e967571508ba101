import { costsOf, type Prices } from '../model/prices.ts';
import { isWork, type Turn } from '../model/turn.ts';
import { addTotals } from '../model/usage.ts';
import type { FileTurn } from '../rollout/file-turns.ts';
import { timeInId } from '../rollout/lines.ts';
import type { FileHistory } from '../rollout/read-file.ts';
import type { Database } from '../store/database.ts';
import { amendTurn, sessionOfThread, turnsOfSession } from '../store/facts.ts';
import { importedOf, saveFileStamp, saveImported } from '../store/imports.ts';
import { hasTotalsNear, prunedSpan } from '../store/prune.ts';
import { saveNewQuota } from '../store/quota.ts';
import { briefOf, keyOf } from './brief.ts';
import type { SessionFile } from './listing.ts';
import { matchTurns } from './match.ts';
import { type ImportReport, NO_REPORT } from './report.ts';

export interface ReadFile {
  file: SessionFile;
  history: FileHistory;
  sessionId: string;
  project: string | null;
}

/** Adds to the store what files hold and it lacks. One serves for one transaction. */
export class Merger {
  readonly report: ImportReport = { ...NO_REPORT, session_ids: [] };
  readonly #database: Database;
  readonly #prices: Prices;
  readonly #recorded = new Map<string, Turn[]>();

  constructor(database: Database, prices: Prices) {
    this.#database = database;
    this.#prices = prices;
  }

  merge(read: ReadFile): void {
    const { file, history } = read;
    const sessionId = this.#sessionOnWire(history) ?? read.sessionId;
    // On the wire, a subagent of an older Codex can be a session of its own.
    const sessionIds = [...new Set([sessionId, history.thread.id])];
    const recorded = sessionIds
      .flatMap((id) => this.#recordedIn(id))
      .filter(({ thread_id }) => thread_id === history.thread.id);
    const fresh = this.#notImported(history, sessionIds);
    const { unseen, recovered, deferred } = matchTurns(fresh, recorded);

    if (unseen.length > 0) this.#add({ ...read, sessionId }, unseen);
    for (const [turn, inFile] of recovered) this.#recover(turn, inFile);
    this.report.already_recorded += fresh.length - unseen.length - deferred;

    const isDone = deferred === 0 && !history.mayRecover;
    saveFileStamp(this.#database, file.path, isDone ? file.stamp : null, sessionId);
  }

  /** Where a file does not name its session, the one that was guessed gives way to the one that the recorder saw. */
  #sessionOnWire({ thread, turns }: FileHistory): string | null {
    const bornAt = timeInId(thread.id);
    const last = turns.at(-1);
    if (thread.session_id !== null || bornAt === null || !last) return null;

    const sessionId = sessionOfThread(this.#database, thread.id, bornAt, last.at);
    return sessionId === thread.id ? null : sessionId;
  }

  #recordedIn(sessionId: string): Turn[] {
    const turns =
      this.#recorded.get(sessionId) ?? turnsOfSession(this.#database, sessionId).filter(isResponseOnWire);
    this.#recorded.set(sessionId, turns);
    return turns;
  }

  /** Neither imported before, from this file or a copy of it, nor pruned. */
  #notImported({ thread, turns }: FileHistory, sessionIds: string[]): FileTurn[] {
    const known = new Set(importedOf(this.#database, thread.id).map(keyOf));
    const spans = sessionIds.flatMap((id) => prunedSpan(this.#database, id) ?? []);
    if (known.size === 0 && spans.length === 0) return turns;

    const isPruned = (turn: FileTurn): boolean =>
      spans.some(({ from, until }) => turn.at >= from && turn.at <= until) &&
      this.#mayBeCounted(turn, sessionIds);
    return turns.filter((turn) => !known.has(keyOf(turn)) && !isPruned(turn));
  }

  /** Pruned turns cannot be matched. But where the totals have a gap, a response in it was never counted. */
  #mayBeCounted({ at, usage, conduct: { started_at } }: FileTurn, sessionIds: string[]): boolean {
    if (usage === null || started_at === null) return true;
    return sessionIds.some((id) => hasTotalsNear(this.#database, id, started_at, at));
  }

  #add({ history: { thread }, sessionId, project }: ReadFile, turns: FileTurn[]): void {
    const briefs = turns.map((turn) => briefOf(turn, this.#prices));
    const totals = saveImported(
      this.#database,
      { id: sessionId, project, visible: isWork(thread) },
      thread,
      briefs,
    );
    this.report.totals = addTotals(this.report.totals, totals);
    this.report.session_ids.push(sessionId);

    for (const [index, { quota, at }] of turns.entries()) {
      const before = turns[index - 1]?.quota ?? [];
      if (quota === before) continue;
      for (const [slot, reading] of quota.entries())
        if (reading.used_percent !== before[slot]?.used_percent || reading.limit !== before[slot].limit)
          saveNewQuota(this.#database, reading, at);
    }
  }

  #recover(turn: Turn, { usage }: FileTurn): void {
    const before = { ...turn };
    turn.usage = usage;
    if (turn.status === 'unknown') turn.status = 'completed';
    Object.assign(turn, costsOf(turn, this.#prices));
    amendTurn(this.#database, before, turn);
    this.report.recovered += 1;
  }
}

function isResponseOnWire({ transport, purpose }: Turn): boolean {
  return transport !== null && purpose !== 'prewarm';
}
