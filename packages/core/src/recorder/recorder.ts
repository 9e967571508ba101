import { EventEmitter } from 'node:events';
import { Captures } from '../capture/captures.ts';
import { ActionGate } from '../guard/actions/gate.ts';
import type { Home } from '../home/paths.ts';
import { Metrics } from '../metrics/metrics.ts';
import { UserError } from '../model/errors.ts';
import { formatDuration } from '../model/format.ts';
import { isProxyUrl } from '../model/route.ts';
import { isWork } from '../model/turn.ts';
import type { KeyedHash } from '../privacy/keyed-hash.ts';
import { withoutUrlSecrets } from '../privacy/urls.ts';
import { Routes } from '../proxy/routes.ts';
import { SessionFiles } from '../rollout/session-files.ts';
import { Runs } from '../runs/runs.ts';
import { damageNotices } from '../store/damage.ts';
import type { Database } from '../store/database.ts';
import { isDamage } from '../store/faults.ts';
import { saveSettings } from '../store/settings.ts';
import { type DropReason, Writer } from '../store/writer.ts';
import { awakeNow } from '../system/awake-clock.ts';
import { Catalogue } from '../turns/catalogue.ts';
import { RequestReader } from '../turns/request-reader.ts';
import { WireWitness } from '../turns/witness.ts';
import { Keeper } from './keeper.ts';
import { Ledger } from './ledger.ts';
import { LiveConfig } from './live-config.ts';
import { describeFault, log } from './log.ts';
import type { Opening, RecorderState } from './protocol.ts';
import { Retention } from './retention.ts';

/** The recorder's parts, joined. It has no port and no lifetime: `main.ts` gives it those. */
export class Recorder {
  readonly routes = new Routes();
  /** Emits `commit` after each write and `replaced` for a new database, for those who follow the events table. */
  readonly changes = new EventEmitter().setMaxListeners(0);
  readonly database: Database;
  readonly hash: KeyedHash;
  readonly metrics: Metrics;
  readonly config: LiveConfig;
  readonly writer: Writer;
  readonly ledger: Ledger;
  readonly actions: ActionGate;
  readonly runs: Runs;
  readonly witness: WireWitness;
  opening: Opening | undefined;
  readonly #captures: Captures;
  readonly #home: Home;
  readonly #keeper: Keeper;
  readonly #retention: Retention;
  #storeTrouble: string | null = null;
  #dropped = 0;

  constructor(home: Home, token: string) {
    this.#home = home;
    this.#keeper = new Keeper(home);
    const { database } = this.#keeper;
    this.database = database;
    this.#retention = new Retention(database, home);
    this.metrics = new Metrics({
      decisions: () => this.ledger.liveDecisions(Date.now()),
      silences: () => this.#silences(),
      recordsWaiting: () => (this.writer.isStuck ? this.writer.waiting : 0),
    });
    this.writer = new Writer(database, {
      onTrouble: (error) => this.#noteTrouble(error),
      onDropped: (reason, error) => this.#noteDropped(reason, error),
      onCommitted: () => this.changes.emit('commit'),
    });
    this.config = new LiveConfig(home.config, (settings) =>
      this.writer.add((store) => saveSettings(store, settings)),
    );
    this.ledger = new Ledger(database, this.writer, this.metrics, this.config, (id) => this.runs.get(id));
    const requests = new RequestReader(token);
    this.hash = requests.hash;
    this.#captures = new Captures(home.captures, this.config);
    this.actions = new ActionGate(home, this);
    this.runs = new Runs(this, async (runId) => {
      await this.witness.closeTurns(runId);
      await this.#captures.finish(this.runs.get(runId));
    });
    this.witness = new WireWitness(this.ledger, this.runs, requests, this.#captures, this.onFault);

    this.config.refresh();
    this.#resume();
    this.writer.flush();
    this.#keepStore();
  }

  readonly onFault = (error: unknown): void => this.#noteDropped('observer_failed', error);

  get isBusy(): boolean {
    return this.runs.live.length > 0 || this.witness.openTurns.size > 0;
  }

  /** Opens the paths that belong to no run. */
  open(opening: Opening, proxyPort: number): void {
    const { route, windows, codexHome } = opening;
    const loop = [route.upstream, route.chatgptUpstream].find(
      (upstream) => upstream && isProxyUrl(upstream.baseUrl, proxyPort),
    );
    if (loop) {
      const { host } = new URL(loop.baseUrl);
      throw new UserError(`The upstream ${host} is Blackbox's own proxy. Name the model server instead.`);
    }

    this.routes.open = route;
    this.witness.catalogue = new Catalogue(windows);
    if (codexHome !== this.opening?.codexHome)
      this.witness.sessionFiles = codexHome === undefined ? null : new SessionFiles(codexHome, this.hash);
    this.opening = opening;
  }

  /** Called once a second. */
  tick(): void {
    this.config.refresh();
    this.witness.tick(this.config.thresholds);
    // The ledger lets go of a session only when no write is waiting, and under steady traffic one always is.
    this.writer.hurry();
    this.#keepStore();
    this.ledger.tick();
    this.runs.tick();
    this.actions.waitingRoom.tick(Date.now());
    if (this.witness.openTurns.size === 0) this.#retention.tick(this.config.current.retention);
  }

  noteClockJump(byMs: number): void {
    log(`The clock went ${byMs > 0 ? 'forward' : 'back'} by ${formatDuration(Math.abs(byMs))}.`);
    this.#retention.noteClockJump(byMs);
    for (const run of this.runs.live) run.noteClockJump(byMs);
    const openTurns = [...this.witness.openTurns].map(({ record }) => record.turn);
    this.ledger.noteClockJump(byMs, openTurns);
  }

  state(): Omit<RecorderState, 'resident'> {
    const dropped = this.#dropped > 0 ? `It has dropped ${this.#dropped} records; its log says why.` : null;
    const problems = [this.#storeTrouble, dropped, this.config.problem];
    return {
      live_runs: this.runs.live.map(({ record: { id, label, project } }) => ({ id, label, project })),
      turns_in_flight: this.witness.openTurns.size,
      open_to: this.routes.open && withoutUrlSecrets(this.routes.open.upstream.baseUrl),
      problems: [...problems.filter((problem) => problem !== null), ...damageNotices(this.#home.folder)],
    };
  }

  async close(): Promise<void> {
    for (const turn of this.witness.openTurns) turn.endAs({ status: 'unknown', error: null });
    await this.witness.closeTurns();
    await this.#captures.drain();
    await this.writer.drain();
    this.#keeper.showStuck(false);
    this.database.close();
  }

  #resume(): void {
    try {
      const cutTurns = this.ledger.resume();
      this.runs.resume();
      for (const turn of cutTurns) this.runs.get(turn.run_id)?.noteTurn(turn);
    } catch (error) {
      // What could be read is kept, and the file is set aside next.
      if (!isDamage(error) && !this.database.fault) throw error;
    }
  }

  #keepStore(): void {
    const change = this.#keeper.mend(this.writer.trouble);
    if (change === 'replaced') {
      this.metrics.countDropped('database_damaged');
      this.config.announce();
      this.ledger.carryOver();
      this.runs.carryOver();
      this.writer.flush();
      this.changes.emit('replaced');
    }
    if (change === 'reopened') this.ledger.recount();
    this.#keeper.showStuck(this.writer.isStuck);
  }

  #silences(): number[] {
    const now = awakeNow();
    const working = [...this.witness.openTurns].filter(({ isOpen, record }) => isOpen && isWork(record.turn));
    return working.map(({ clock }) => clock.silence(now));
  }

  #noteTrouble(error: unknown | null): void {
    this.#storeTrouble = error === null ? null : `It cannot write its database: ${describeFault(error)}.`;
    log(
      this.#storeTrouble
        ? `${this.#storeTrouble} Traffic flows, and records wait in memory.`
        : 'Writing again.',
    );
  }

  #noteDropped(reason: DropReason, error: unknown): void {
    this.#dropped += 1;
    this.metrics.countDropped(reason);
    log(`Dropped a record (${reason}): ${describeFault(error)}`);
  }
}
