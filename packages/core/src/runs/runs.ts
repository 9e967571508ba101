import { findingsOf } from '../diagnosis/diagnosis.ts';
import type { Metrics } from '../metrics/metrics.ts';
import { UserError } from '../model/errors.ts';
import type { Finding } from '../model/finding.ts';
import type { Receipt } from '../model/run.ts';
import type { Routes } from '../proxy/routes.ts';
import type { Ledger } from '../recorder/ledger.ts';
import type { EndReport, Registration } from '../recorder/protocol.ts';
import type { Database } from '../store/database.ts';
import { liveRuns, loadRun, saveRun } from '../store/runs.ts';
import type { Writer } from '../store/writer.ts';
import { Catalogue } from '../turns/catalogue.ts';
import { LiveRun, newRun } from './live-run.ts';
import { idlenessOf, receiptOf } from './verdict.ts';

interface Surroundings {
  database: Database;
  writer: Writer;
  ledger: Ledger;
  routes: Routes;
  metrics: Metrics;
}

/** The live runs, from registration to verdict. */
export class Runs {
  readonly #runs = new Map<string, LiveRun>();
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
    for (const record of liveRuns(this.#around.database)) {
      const run = this.#add(new LiveRun(record));
      for (const id of this.#around.ledger.sessionsOfRun(run.id)) run.sessionIds.add(id);
    }
  }

  register(id: string, { plan, routes, windows }: Registration): LiveRun {
    const run = this.get(id) ?? this.#add(new LiveRun(newRun(id, plan)));
    run.catalogue = new Catalogue(windows);
    this.#around.routes.add(id, routes);
    this.#save(run);
    return run;
  }

  /** A finding from the process's side. It replaces the last of its cause, in the run and in its session. */
  report(run: LiveRun, found: Finding): void {
    run.record.findings = [...run.record.findings.filter(({ cause }) => cause !== found.cause), found];
    this.#save(run);
  }

  tick(): void {}

  /** Safe to repeat: a run that has ended keeps its receipt. */
  async end(id: string, { end, findings }: EndReport): Promise<Receipt> {
    const { ledger, routes, metrics, writer, database } = this.#around;
    routes.remove(id);
    await this.#closeTurns(id);

    const run = this.get(id);
    if (!run) return loadRun(database, id)?.receipt ?? missing(id);
    this.#runs.delete(id);

    const at = Date.now();
    const idleness =
      end.codex_exit_code === 0 && end.stopped_for === null ? idlenessOf(run.record, at) : null;
    for (const found of idleness ? [...findings, idleness] : findings) this.report(run, found);

    const receipt = receiptOf(run.record, end, this.#findingsOf(run, at));
    run.record.receipt = receipt;
    for (const sessionId of run.sessionIds) {
      ledger.record(ledger.session(sessionId), {
        type: 'run_ended',
        at,
        run_id: id,
        verdict: receipt.verdict,
        cause: receipt.cause,
      });
    }
    metrics.countRun(receipt.verdict);
    this.#save(run);
    writer.flush();
    return receipt;
  }

  /** The run's own, and what its session has shown since the run began. */
  #findingsOf({ record }: LiveRun, now: number): Finding[] {
    const { session_id: id } = record.work;
    const ofSession = id === null ? [] : findingsOf(this.#around.ledger.session(id), now);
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
