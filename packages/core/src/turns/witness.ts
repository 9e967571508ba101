import type { Captures } from '../capture/captures.ts';
import { Admission } from '../guard/admission.ts';
import { type Breach, refusalText } from '../guard/breach.ts';
import { parseJson } from '../model/json.ts';
import type { Thresholds } from '../model/thresholds.ts';
import { type TurnError, turnError } from '../model/turn.ts';
import { withoutUrlSecrets } from '../privacy/urls.ts';
import type { Exchange, TurnObserver, UpgradeFailure, Witness } from '../proxy/witness.ts';
import type { Ledger, LiveSession } from '../recorder/ledger.ts';
import type { SessionFiles } from '../rollout/session-files.ts';
import type { Runs } from '../runs/runs.ts';
import { classifyError } from '../wire/failure.ts';
import { identify, identifyHandshake } from '../wire/identity.ts';
import { Catalogue } from './catalogue.ts';
import { OpenTurn } from './open-turn.ts';
import { confidencesOf, connectionError } from './outcome.ts';
import type { RequestReader } from './request-reader.ts';
import { TurnRecord } from './turn-record.ts';

/** The recorder's side of the proxy: it turns what the proxy publishes into facts. */
export class WireWitness implements Witness {
  readonly openTurns = new Set<OpenTurn>();
  /** For traffic that belongs to no run. */
  catalogue = new Catalogue();
  sessionFiles: SessionFiles | null = null;
  readonly #ledger: Ledger;
  readonly #admission: Admission;
  readonly #runs: Runs;
  readonly #requests: RequestReader;
  readonly #captures: Captures;
  readonly #onFault: (error: unknown) => void;

  constructor(
    ledger: Ledger,
    runs: Runs,
    requests: RequestReader,
    captures: Captures,
    onFault: (error: unknown) => void,
  ) {
    this.#ledger = ledger;
    this.#admission = new Admission(ledger, this.openTurns);
    this.#runs = runs;
    this.#requests = requests;
    this.#captures = captures;
    this.#onFault = onFault;
  }

  admit(exchange: Exchange, frame: Buffer | null, cut: () => void): TurnObserver | string {
    const turn = this.#safely(() => this.#open(exchange, cut));
    const breach = turn && this.#safely(() => this.#admission.check(turn, frame));
    if (breach) {
      this.#safely(() => this.#refuse(turn, frame, breach));
      return refusalText(breach);
    }

    return {
      onRequest: (chunks) => this.#safely(() => turn?.onRequest(chunks)),
      onHeld: (isHeld) => this.#safely(() => turn?.onHeld(isHeld)),
      onHeaders: (status, headers) => this.#safely(() => turn?.onHeaders(status, headers)),
      onBytes: (bytes) => this.#safely(() => turn?.onBytes(bytes)),
      onClosed: (closure) => this.#safely(() => turn?.onClosed(closure)),
      onMessage: (message) => {
        this.#safely(() => turn?.onEvent(message));
        return turn?.isOpen ?? false;
      },
    };
  }

  onUpgrade(exchange: Exchange): void {
    this.#safely(() => this.#runs.get(exchange.runId)?.noteRequest());
  }

  onUpgradeFailed(exchange: Exchange, failure: UpgradeFailure, durationMs: number): void {
    this.#safely(() => {
      const error = upgradeError(failure, exchange);
      error.evidence.url = withoutUrlSecrets(exchange.url.href);
      const session = this.#sessionOf(exchange);
      const { threadId, parentThreadId, depth, purpose } = identifyHandshake(exchange.headers);
      this.#ledger.record(session, {
        type: 'upgrade_failed',
        at: Date.now(),
        duration_ms: Math.round(durationMs),
        error,
        thread_id: threadId ?? session.id,
        depth: depth ?? Number(parentThreadId !== null),
        purpose,
      });
    });
  }

  onUnreachable(exchange: Exchange, error: unknown): void {
    this.#safely(() => {
      const session = this.#sessionOf(exchange);
      this.#runs.get(exchange.runId)?.noteOutage(true);
      if (this.#ledger.inOutage.has(session.id)) return;
      this.#ledger.inOutage.add(session.id);
      this.#ledger.record(session, {
        type: 'outage_began',
        at: Date.now(),
        error: connectionError(error, exchange),
      });
    });
  }

  onReached(exchange: Exchange): void {
    this.#safely(() => {
      this.#runs.get(exchange.runId)?.noteOutage(false);
      if (this.#ledger.inOutage.size === 0) return;
      const session = this.#sessionOf(exchange);
      if (this.#ledger.inOutage.delete(session.id))
        this.#ledger.record(session, { type: 'outage_ended', at: Date.now() });
    });
  }

  /** Called once a second. */
  tick(thresholds: Thresholds): void {
    for (const turn of this.openTurns) {
      if (turn.isOpen) this.#safely(() => turn.cutIfStalled(thresholds));
      if (turn.isOpen) this.#safely(() => turn.saveProgress());
    }
  }

  /** Ends the turns that are still open, of one run or of all, and waits until they are recorded. */
  async closeTurns(runId?: string): Promise<void> {
    const turns = [...this.openTurns].filter(
      ({ exchange }) => runId === undefined || exchange.runId === runId,
    );
    for (const turn of turns) this.#safely(() => turn.onClosed({ by: 'client' }));
    await Promise.allSettled(turns.map(({ recorded }) => recorded));
  }

  #open(exchange: Exchange, cut: () => void): OpenTurn {
    const run = this.#runs.get(exchange.runId);
    run?.noteRequest();
    const record = new TurnRecord(
      exchange,
      run,
      run?.catalogue ?? this.catalogue,
      this.#ledger,
      this.sessionFiles,
    );
    const turn = new OpenTurn(exchange, record, this.#requests, cut);
    if (run?.record.capture) turn.pair = this.#captures.open(run, record.turn, exchange);
    this.openTurns.add(turn);
    turn.recorded.catch(this.#onFault).finally(() => this.openTurns.delete(turn));
    return turn;
  }

  #refuse(turn: OpenTurn, frame: Buffer | null, breach: Breach): void {
    // From its start, so that it is never taken for an admitted one.
    turn.record.turn.status = 'blocked';
    this.#ledger.record(this.#sessionOf(turn.exchange), { type: 'refused', at: Date.now(), breach });
    if (frame) turn.onRequest([frame]);
    turn.endAs({
      status: 'blocked',
      error: turnError('budget_exceeded', { code: breach.rule, message: breach.reason }),
    });
  }

  #sessionOf({ headers, runId }: Exchange): LiveSession {
    return this.#ledger.sessionOf(identify({ headers }), this.#runs.get(runId));
  }

  /** A fault in recording costs records, loudly, and never a request. */
  #safely<Result>(observe: () => Result): Result | undefined {
    try {
      return observe();
    } catch (error) {
      this.#onFault(error);
      return undefined;
    }
  }
}

function upgradeError(failure: UpgradeFailure, exchange: Exchange): TurnError {
  if ('status' in failure) {
    const text = failure.body.toString();
    return classifyError(
      { ...failure, body: parseJson(text) ?? text },
      confidencesOf(exchange, ''),
      Date.now(),
    );
  }
  if (failure.by === 'connection') return connectionError(failure.error, exchange);
  return turnError(null, { code: failure.by === 'client' ? 'unanswered' : 'connection_reset' });
}
