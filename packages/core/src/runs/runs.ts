import { setTimeout as sleep } from 'node:timers/promises';
import { advance, findingsOf } from '../diagnosis/diagnosis.ts';
import type { ActionGate } from '../guard/actions/gate.ts';
import type { Metrics } from '../metrics/metrics.ts';
import { UserError } from '../model/errors.ts';
import type { Fact } from '../model/fact.ts';
import type { Finding } from '../model/finding.ts';
import type { Receipt, RunWork } from '../model/run.ts';
import type { KeyedHash } from '../privacy/keyed-hash.ts';
import type { Routes } from '../proxy/routes.ts';
import type { Ledger } from '../recorder/ledger.ts';
import type { EndReport, Registration, RunNews } from '../recorder/protocol.ts';
import type { Database } from '../store/database.ts';
import { isUnavailable } from '../store/faults.ts';
import { liveRuns, loadRun, saveRun } from '../store/runs.ts';
import type { Writer } from '../store/writer.ts';
import { isAlive, signalProcess } from '../system/processes.ts';
import { Catalogue } from '../turns/catalogue.ts';
import { LiveRun, newRun } from './live-run.ts';
import { reap } from './reaper.ts';
import { writeReceipt } from './receipt-file.ts';
import { recoverWork } from './recovery.ts';
import { idlenessOf, receiptOf } from './verdict.ts';

interface Surroundings {
  database: Database;
  writer: Writer;
  ledger: Ledger;
  routes: Routes;
  actions: ActionGate;
  metrics: Metrics;
  hash: KeyedHash;
  onFault(error: unknown): void;
}

const TIME_TO_WIND_UP_MS = 8000;

/** The live runs, from registration to verdict. */
export class Runs {
  readonly #runs = new Map<string, LiveRun>();
  readonly #beingReaped = new WeakSet<LiveRun>();
  readonly #around: Surroundings;
  readonly #closeTurns: (runId: string) => Promise<void>;

  constructor(surroundings: Surroundings, closeTurns: (runId: string) => Promise<void>) {
    this.#around = surroundings;
    this.#closeTurns = closeTurns;
  }

  get live(): LiveRun[] {
    return [...this.#runs.values()];
  }

  get(id: string | null): LiveRun | null {
    return (id !== null && this.#runs.get(id)) || null;
  }

  /** Takes up the runs of an earlier recorder. They have no routes until their supervisors register again. */
  resume(): void {
    const { database, ledger, hash } = this.#around;
    for (const record of liveRuns(database)) {
      const run = this.#add(new LiveRun(record, hash));
      run.isTakenOver = true;
      for (const id of ledger.sessionsOfRun(run.id)) run.sessionIds.add(id);
    }
  }

  register(id: string, { plan, routes, windows, ruleSet, work }: Registration): LiveRun {
    const run = this.get(id) ?? this.#add(new LiveRun(newRun(id, plan), this.#around.hash));
    if (work) this.#takeOver(run, work);
    run.catalogue = new Catalogue(windows);
    this.#around.routes.add(id, routes);
    if (ruleSet) this.#around.actions.admit(run, ruleSet);
    this.#save(run);
    return run;
  }

  /** For a new database. */
  carryOver(): void {
    for (const run of this.#runs.values()) this.#save(run);
  }

  /** What the supervisor has seen. A finding replaces the last of its cause, in the run and in its session. */
  update(run: LiveRun, { findings = [], processes }: RunNews): void {
    const { ledger } = this.#around;
    const { record } = run;
    record.processes = processes ?? record.processes;
    for (const found of findings) {
      record.findings = [...record.findings.filter(({ cause }) => cause !== found.cause), found];
      const sessionId = record.work.session_id;
      if (sessionId !== null)
        ledger.record(ledger.session(sessionId), { type: 'observed', at: Date.now(), finding: found });
    }
    this.#save(run);
  }

  /** Called once a second. A supervisor that holds its connection is alive, whatever the process table says. */
  tick(): void {
    for (const run of this.#runs.values()) {
      if (run.supervisorLinks > 0 || this.#beingReaped.has(run) || isAlive(run.record.supervisor)) continue;
      this.#beingReaped.add(run);
      this.#reap(run).catch(this.#around.onFault);
    }
  }

  /** Asks each supervisor to stop. Left alone, Codex would wait forever on a proxy that is gone. */
  async interruptAll(): Promise<void> {
    for (const { record } of this.live) signalProcess(record.supervisor, 'SIGTERM');
    const deadline = performance.now() + TIME_TO_WIND_UP_MS;
    while (this.#runs.size > 0 && performance.now() < deadline) await sleep(20);
  }

  /** Safe to repeat: a run that has ended keeps its receipt. */
  async end(id: string, { end, findings }: EndReport): Promise<Receipt> {
    const { ledger, routes, metrics, writer, database } = this.#around;
    routes.remove(id);
    await this.#around.actions.dismiss(id);
    await this.#closeTurns(id);

    const run = this.get(id);
    if (!run) return loadRun(database, id)?.receipt ?? missing(id);
    // An older Codex writes a turn's usage only after its tools have run, so the files are read again.
    if (run.isTakenOver) this.#recover(run);
    this.#runs.delete(id);

    const at = Date.now();
    for (const [sessionId, result] of run.lastResults()) {
      ledger.record(ledger.session(sessionId), { type: 'tool_result', at, result });
    }
    const hasRunItsCourse =
      end.codex_exit_code === 0 && end.stopped_for === null && end.interrupted_by === null;
    const idleness = hasRunItsCourse && !run.record.work.blocked ? idlenessOf(run.record, at) : null;
    this.update(run, { findings: idleness ? [...findings, idleness] : findings });

    // The end itself can change a finding, and so the cause: a failure is now the session's last word.
    const { verdict, cause } = receiptOf(run.record, end, this.#findingsOf(run, at));
    const ending = { type: 'run_ended', at, run_id: id, verdict, cause } as const;
    const receipt = receiptOf(run.record, end, this.#findingsOf(run, at, ending));
    for (const sessionId of run.sessionIds)
      ledger.record(ledger.session(sessionId), { ...ending, cause: receipt.cause });
    // Recording the end also lifts the run's own limits.
    run.record.receipt = receiptOf(run.record, end, this.#findingsOf(run, at));

    metrics.countRun(receipt.verdict);
    if (receipt.session_id === null) for (const { cause } of run.record.findings) metrics.countFinding(cause);
    this.#save(run);
    writer.flush();
    return run.record.receipt;
  }

  /** Before the run has routes, so that its next request meets a budget that knows all it has spent. */
  #takeOver(run: LiveRun, work: RunWork): void {
    const { ledger } = this.#around;
    run.isTakenOver = true;
    run.reconcile(work);
    const { session_id: id } = run.record.work;
    if (id !== null) ledger.join(ledger.session(id), run, 'user');
    this.#recover(run);
  }

  #recover(run: LiveRun): void {
    const { database, writer, ledger, hash, onFault } = this.#around;
    writer.flush();
    // The files are held against the store, which must have all that was recorded.
    if (writer.isBehind) return;
    try {
      run.reconcile(recoverWork(database, run.record, [...run.sessionIds], ledger.config.prices ?? {}, hash));
      ledger.recount();
    } catch (error) {
      if (!isUnavailable(error)) onFault(error);
    }
  }

  async #reap({ id, record }: LiveRun): Promise<void> {
    this.#around.routes.remove(id);
    const receipt = await this.end(id, await reap(record));
    if (record.receipt_file !== null) writeReceipt(record.receipt_file, receipt);
  }

  /** The run's own, and what its session has shown since the run began, or will have shown after `next`. */
  #findingsOf({ record }: LiveRun, now: number, next?: Fact): Finding[] {
    const { session_id: id } = record.work;
    if (id === null) return record.findings;
    const session = this.#around.ledger.session(id);
    const diagnosis = next ? advance(session.diagnosis, next, session.thresholds) : session.diagnosis;
    const ofSession = findingsOf({ ...session, diagnosis }, now);
    const isOwn = (found: Finding): boolean => record.findings.some(({ cause }) => cause === found.cause);
    return [
      ...record.findings,
      ...ofSession.filter((found) => found.at >= record.started_at && !isOwn(found)),
    ];
  }

  #add(run: LiveRun): LiveRun {
    this.#runs.set(run.id, run);
    return run.on('change', () => this.#save(run));
  }

  #save({ record }: LiveRun): void {
    const copy = { ...record };
    this.#around.writer.add((database) => saveRun(database, copy));
  }
}

function missing(id: string): never {
  throw new UserError(`The recorder knows no run ${id}.`);
}
