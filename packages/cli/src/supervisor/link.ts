import { EventEmitter, once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { EXIT, messageOf, UserError } from '@blackbox/core/model/errors';
import { type Finding, finding } from '@blackbox/core/model/finding';
import { formatDuration } from '@blackbox/core/model/format';
import type { Receipt, RunWork } from '@blackbox/core/model/run';
import type { EndReport, RecorderState, Registration, RunNews } from '@blackbox/core/recorder/protocol';
import { awakeNow } from '@blackbox/core/system/awake-clock';
import type { RecorderClient } from '../stack/client.ts';

const GIVE_UP_AFTER_MS = 20_000;
const PAUSE_MS = 250;

/**
 * A run's connection to the recorder. Codex waits for ever on a dead proxy, so when the connection
 * drops, this starts the recorder again. Emits `work`, `restarted` with a finding, and `lost` with an error.
 */
export class RecorderLink extends EventEmitter {
  work: RunWork | null = null;
  readonly proxyPort: number;
  readonly #path: string;
  readonly #registration: Registration;
  readonly #ensureRecorder: () => Promise<RecorderClient>;
  readonly #closing = new AbortController();
  #recorder: Promise<RecorderClient>;
  #restarts = 0;
  /** Calls go one at a time, so that the recorder hears findings in order. */
  #lastCall: Promise<unknown> = Promise.resolve();

  constructor(
    runId: string,
    registration: Registration,
    first: RecorderClient,
    ensureRecorder: () => Promise<RecorderClient>,
  ) {
    super();
    this.#path = `/api/runs/${runId}`;
    this.#registration = registration;
    this.#ensureRecorder = ensureRecorder;
    this.proxyPort = first.ports.proxy;
    // An idle recorder may leave between being found and being told of the run.
    this.#recorder = this.#register(first).catch(() => this.#reconnect(null));
  }

  async registered(): Promise<void> {
    await this.#recorder;
  }

  /** Resolves with the run's work so far, or with `null` where the recorder is lost. */
  tell(news: RunNews): Promise<RunWork | null> {
    return this.#call<RunWork>('PATCH', this.#path, news).catch(() => null);
  }

  /** What keeps the recorder from recording, if anything. */
  async problems(): Promise<string[]> {
    return (await this.#call<RecorderState>('GET', '/api/recorder', undefined)).problems;
  }

  async end(report: EndReport): Promise<Receipt> {
    try {
      return await this.#call('POST', `${this.#path}/end`, report);
    } finally {
      this.#closing.abort();
    }
  }

  #call<Answer>(method: string, path: string, body: unknown): Promise<Answer> {
    const call = this.#lastCall.then(async () => {
      for (let tries = 1; ; tries += 1) {
        const recorder = await this.#recorder;
        try {
          return await recorder.call<Answer>(method, path, body);
        } catch (error) {
          if (tries === 4) throw error;
          await sleep(PAUSE_MS);
        }
      }
    });
    this.#lastCall = call.catch(() => {});
    return call;
  }

  async #register(recorder: RecorderClient): Promise<RecorderClient> {
    if (recorder.ports.proxy !== this.proxyPort)
      throw new Error(`Port ${this.proxyPort}, which Codex was given, is taken.`);
    const registration: Registration = { ...this.#registration, work: this.work ?? undefined };
    const response = await recorder.open('PUT', this.#path, registration, this.#closing.signal);
    if (response.statusCode !== 200) throw new Error(`The recorder answered ${response.statusCode}.`);

    const lines = createInterface({ input: response }).on('error', () => {});
    lines.on('line', (line) => {
      this.work = JSON.parse(line);
      this.emit('work', this.work);
    });
    await once(lines, 'line');
    response.on('close', () => {
      if (this.#closing.signal.aborted) return;
      this.#recorder = this.#reconnect(recorder.health.pid);
      this.#recorder.catch((error) => this.emit('lost', error));
    });
    return recorder;
  }

  async #reconnect(formerPid: number | null): Promise<RecorderClient> {
    const start = awakeNow();
    for (;;) {
      try {
        const recorder = await this.#register(await this.#ensureRecorder());
        if (formerPid !== null && recorder.health.pid !== formerPid)
          this.emit('restarted', this.#restarted(awakeNow() - start));
        return recorder;
      } catch (error) {
        if (awakeNow() - start > GIVE_UP_AFTER_MS) {
          throw new UserError(
            `The recorder is gone and cannot be started again. ${messageOf(error)}`,
            EXIT.blackboxFailed,
          );
        }
        await sleep(PAUSE_MS);
      }
    }
  }

  #restarted(downMs: number): Finding {
    this.#restarts += 1;
    return finding('recorder_restarted', {
      severity: 'info',
      active: false,
      at: Date.now(),
      summary: `The recorder died under this run, and was back in ${formatDuration(downMs)}. A turn that it cut has unknown usage.`,
      evidence: { restarts: this.#restarts, down_ms: Math.round(downMs) },
    });
  }
}
