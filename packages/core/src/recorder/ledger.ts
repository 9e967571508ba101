import { decide, hasExited } from '../diagnosis/decide.ts';
import { advance, NO_DIAGNOSIS } from '../diagnosis/diagnosis.ts';
import { type Policy, type Standing, startOfDay } from '../guard/policy.ts';
import type { Config } from '../home/config-schema.ts';
import type { Metrics } from '../metrics/metrics.ts';
import type { Decision } from '../model/decision.ts';
import type { EventBody } from '../model/event.ts';
import type { Fact } from '../model/fact.ts';
import { endOf, isWork, modelOf, type Purpose, type Turn, totalsOf } from '../model/turn.ts';
import { addTotals, NO_TOTALS, type Totals } from '../model/usage.ts';
import type { LiveRun } from '../runs/live-run.ts';
import type { Database } from '../store/database.ts';
import { appendEvent } from '../store/events.ts';
import { lastSerial, saveFact, saveProgress } from '../store/facts.ts';
import { saveQuota } from '../store/quota.ts';
import { loadSession, type Session, saveSession, unexitedSessionIds } from '../store/sessions.ts';
import { carryOver, placeOf, recordedInSession, recordedSince, tally } from '../store/totals.ts';
import type { Writer } from '../store/writer.ts';
import type { ThreadMemory } from '../turns/thread-memory.ts';
import type { Identity } from '../wire/identity.ts';
import { Announcer, eventsOf } from './events.ts';
import type { LiveConfig } from './live-config.ts';

export interface LiveSession extends Session {
  threads: Map<string, ThreadMemory>;
  announcer: Announcer;
  /** Its totals without what was imported: what a budget counts. */
  recorded: Totals;
  /** Set while its last turn with usage had no price. */
  unpriced: { requested: string | null; served: string | null } | null;
}

/** Takes each fact to its session's diagnosis, the metrics, the events and the store. Holds the live sessions. */
export class Ledger {
  /** The sessions whose upstream cannot be reached now. */
  readonly inOutage = new Set<string>();
  readonly #sessions = new Map<string, LiveSession>();
  readonly #database: Database;
  readonly #writer: Writer;
  readonly #metrics: Metrics;
  readonly #config: LiveConfig;
  readonly #liveRun: (id: string) => LiveRun | null;
  #serial = 0;
  #day = { start: startOfDay(Date.now()), totals: NO_TOTALS };

  constructor(
    database: Database,
    writer: Writer,
    metrics: Metrics,
    config: LiveConfig,
    liveRun: (id: string) => LiveRun | null,
  ) {
    this.#liveRun = liveRun;
    this.#database = database;
    this.#writer = writer;
    this.#metrics = metrics;
    this.#config = config;
  }

  get config(): Config {
    return this.#config.current;
  }

  /** Looks at the file again, so that an edit applies to the very next request. */
  currentPolicy(): Policy {
    this.#config.refresh();
    return this.config.guard ?? {};
  }

  standingOf(session: LiveSession, run: LiveRun | null): Standing {
    const spent = { run: run?.record.work.totals, session: session.recorded, day: this.#today().totals };
    return { policy: this.config.guard ?? {}, flags: run?.record.budget ?? {}, spent };
  }

  /** Takes up what an earlier recorder left. Nobody saw how its turns in flight ended. */
  resume(): Turn[] {
    this.#day.totals = recordedSince(this.#database, this.#day.start);
    this.#serial = lastSerial(this.#database);

    const cutTurns: Turn[] = [];
    for (const id of unexitedSessionIds(this.#database)) {
      const session = this.session(id);
      for (const cut of session.inFlight) {
        const turn: Turn = {
          ...cut,
          status: 'unknown',
          duration_ms: Math.max(0, cut.progress_at - cut.started_at),
        };
        this.record(session, { type: 'turn_ended', at: endOf(turn), turn });
        cutTurns.push(turn);
      }
    }
    return cutTurns;
  }

  /** Rising numbers for turns and facts. They follow the clock, so they are unique with no help from the store. */
  nextSerial(): number {
    this.#serial = Math.max(this.#serial + 1, Date.now() * 1000);
    return this.#serial;
  }

  session(id: string): LiveSession {
    const session = this.#sessions.get(id) ?? this.#load(id);
    this.#sessions.set(id, session);
    return session;
  }

  sessionsOfRun(runId: string): string[] {
    return [...this.#sessions.values()]
      .filter(({ diagnosis }) => diagnosis.activity.run?.id === runId)
      .map(({ id }) => id);
  }

  /** The session of a request, which thereby joins the request's run. Requests that name none share one. */
  sessionOf(identity: Identity, run: LiveRun | null): LiveSession {
    const session = this.session(
      identity.sessionId ?? `unnamed-${run?.id ?? new Date().toISOString().slice(0, 10)}`,
    );
    session.project ??= identity.project ?? run?.record.project ?? null;
    if (run) this.join(session, run, identity.purpose);
    return session;
  }

  join(session: LiveSession, run: LiveRun, purpose: Purpose): void {
    if (!run.join(session.id, purpose) || session.diagnosis.activity.run?.id === run.id) return;
    this.record(session, { type: 'run_joined', at: Date.now(), run_id: run.id, mode: run.record.mode });
    // What the supervisor saw before there was a session belongs to it now.
    const earlier = run.record.work.session_id === session.id ? run.record.findings : [];
    for (const finding of earlier) this.record(session, { type: 'observed', at: Date.now(), finding });
  }

  record(session: LiveSession, fact: Fact): void {
    if ('turn' in fact) this.#noteTurn(session, fact.type, fact.turn);
    session.visible ||= isWorthShowing(fact);
    session.thresholds = this.#config.thresholds;
    session.diagnosis = advance(session.diagnosis, fact, session.thresholds);
    this.#metrics.count(fact);

    // A turn goes on changing, and the write may have to wait.
    const copy = 'turn' in fact ? { ...fact, turn: { ...fact.turn } } : fact;
    const order = this.nextSerial();
    this.#review(session, eventsOf(fact), (database) => {
      saveFact(database, session.id, copy, order);
      if (copy.type === 'turn_ended')
        for (const reading of copy.turn.quota) saveQuota(database, reading, copy.at);
    });
  }

  saveProgress(turn: Turn): void {
    const copy = { ...turn };
    // Progress is soon outdated, so it takes no room in a queue that is not moving.
    if (!this.#writer.isStuck) this.#writer.add((database) => saveProgress(database, copy));
  }

  /** Moves all that is still going on to the clock as it is now, so that the jump counts as no wait. */
  noteClockJump(byMs: number, openTurns: Turn[]): void {
    for (const turn of openTurns) {
      turn.started_at += byMs;
      turn.progress_at += byMs;
      this.saveProgress(turn);
    }
    for (const session of this.#sessions.values())
      this.record(session, { type: 'clock_jumped', at: Date.now(), by_ms: byMs });
    this.recount();
  }

  /** Gives a new database what is live, and what budgets have counted. */
  carryOver(): void {
    const sessions = [...this.#sessions.values()].map((session) => ({ ...session }));
    const day = { ...this.#today() };
    for (const session of sessions) {
      const inFlight = session.inFlight.map((turn) => ({ ...turn }));
      this.#writer.add((database) => {
        saveSession(database, session, hasExited(session, Date.now()) && inFlight.length === 0);
        for (const turn of inFlight)
          saveFact(database, session.id, { type: 'turn_started', at: turn.started_at, turn }, turn.id);
      });
    }
    this.#writer.add((database) =>
      carryOver(database, { day, sessions: sessions.map(({ id, recorded }) => [id, recorded]) }),
    );
  }

  /** Takes the totals from the store, where it has all that this knows and may have more. */
  recount(): void {
    this.#writer.flush();
    if (this.#writer.isBehind) return;
    const start = startOfDay(Date.now());
    this.#day = { start, totals: recordedSince(this.#database, start) };
    for (const session of this.#sessions.values()) {
      const stored = this.#stored(session.id);
      if (stored) Object.assign(session, { totals: stored.session.totals, recorded: stored.recorded });
    }
  }

  /** Called once a second: time alone can change a decision. */
  tick(): void {
    for (const session of this.#sessions.values()) {
      session.thresholds = this.#config.thresholds;
      const exited = this.#review(session, []);
      if (exited && session.inFlight.length === 0 && !this.#writer.isBehind)
        this.#sessions.delete(session.id);
    }
  }

  liveDecisions(now: number): Decision[] {
    const live = [...this.#sessions.values()].filter(
      (session) => session.visible && !hasExited(session, now),
    );
    return live.map((session) => decide(session, now));
  }

  #noteTurn(session: LiveSession, type: 'turn_started' | 'turn_ended', turn: Turn): void {
    const others = session.inFlight.filter(({ id }) => id !== turn.id);
    session.inFlight = type === 'turn_started' ? [...others, turn] : others;
    if (type === 'turn_started') return;

    session.totals = addTotals(session.totals, totalsOf(turn));
    session.recorded = addTotals(session.recorded, totalsOf(turn));
    const day = this.#today();
    if (turn.started_at >= day.start) day.totals = addTotals(day.totals, totalsOf(turn));
    if (turn.usage && isWork(turn)) {
      session.unpriced =
        turn.cost_usd === null ? { requested: turn.requested_model, served: modelOf(turn) } : null;
    }
  }

  #today(): { start: number; totals: Totals } {
    const start = startOfDay(Date.now());
    if (start > this.#day.start) this.#day = { start, totals: NO_TOTALS };
    return this.#day;
  }

  /** Stores the session with its news, where there is any. Answers whether it has exited. */
  #review(session: LiveSession, ofFact: EventBody[], saveNews?: (database: Database) => void): boolean {
    const at = Date.now();
    const { run } = session.diagnosis.activity;
    session.standing = this.standingOf(session, run && this.#liveRun(run.id));
    const { exited, hasChanged, events, raised } = session.announcer.review(session, ofFact, at);
    for (const cause of raised) this.#metrics.countFinding(cause);
    if (exited) this.inOutage.delete(session.id);
    if (!saveNews && !hasChanged) return exited;

    const snapshot = { ...session };
    const owner = { at, session_id: session.id, run_id: session.diagnosis.activity.run?.id ?? null };
    this.#writer.add((database) => {
      saveSession(database, snapshot, exited && snapshot.inFlight.length === 0);
      saveNews?.(database);
      for (const event of events) appendEvent(database, { ...owner, ...event });
      for (const cause of raised)
        tally(database, placeOf(session.id, snapshot.diagnosis.activity.model, at), 'cause', cause);
    });
    return exited;
  }

  #load(id: string): LiveSession {
    const stored = this.#stored(id);
    const session = stored?.session ?? {
      id,
      project: null,
      startedAt: Date.now(),
      visible: false,
      totals: NO_TOTALS,
      diagnosis: NO_DIAGNOSIS,
      inFlight: [],
      thresholds: this.#config.thresholds,
    };
    return {
      ...session,
      threads: new Map(),
      announcer: new Announcer(session),
      recorded: stored?.recorded ?? NO_TOTALS,
      unpriced: null,
    };
  }

  #stored(id: string): { session: Session; recorded: Totals } | null {
    try {
      const session = loadSession(this.#database, id);
      return session && { session, recorded: recordedInSession(this.#database, id) };
    } catch (error) {
      this.#writer.report(error);
      return null;
    }
  }
}

/** A session of nothing but prewarms and title requests stays out of every list. */
function isWorthShowing(fact: Fact): boolean {
  if ('turn' in fact) return isWork(fact.turn);
  if (fact.type === 'upgrade_failed') return isWork(fact) && fact.error.cause !== null;
  return fact.type === 'outage_began' || fact.type === 'observed';
}
