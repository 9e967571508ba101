import { Counter, Gauge, Histogram, Registry } from 'prom-client';
import { CAUSE_NAMES, type Cause } from '../model/causes.ts';
import { type Decision, STATES } from '../model/decision.ts';
import type { Fact } from '../model/fact.ts';
import { withoutSnapshotDate } from '../model/model-names.ts';
import { type QuotaReading, windowName } from '../model/quota.ts';
import { VERDICTS, type Verdict } from '../model/run.ts';
import { DEFAULT_THRESHOLDS } from '../model/thresholds.ts';
import { workingCalls } from '../model/tool.ts';
import { contextFill, ENDED_STATUSES, isCounted, modelOf, PROVIDER, type Turn } from '../model/turn.ts';
import { TOKEN_KINDS } from '../model/usage.ts';
import { DROP_REASONS, type DropReason } from '../store/writer.ts';
import { CappedLabel } from './labels.ts';

/** What gauges read at each scrape. */
interface LiveView {
  decisions(): Decision[];
  /** In milliseconds, one for each turn in flight. */
  silences(): number[];
  recordsWaiting(): number;
}

const PREFIX = 'codex_blackbox_';
const { context_info, context_careful } = DEFAULT_THRESHOLDS.ratios;
const DURATION_BUCKETS = [0.25, 0.5, 1, 2.5, 5, 10, 20, 40, 60, 120, 300, 600, 1800];
const FIRST_EVENT_BUCKETS = [0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300];
const FILL_BUCKETS = [0.1, 0.25, 0.5, context_info, context_careful, 0.95, 1];

/** Counts for the life of the process; exact history belongs to the store. The only user of prom-client. */
export class Metrics {
  readonly #registry = new Registry();
  readonly #models = new CappedLabel(20);
  readonly #fallbackModels = new CappedLabel(10);
  readonly #tools = new CappedLabel(50);
  readonly #limits = new CappedLabel(5);
  readonly #windows = new CappedLabel(5);
  readonly #rules = new CappedLabel(20);
  readonly #zeroed = new Set<string>();
  readonly #quotaReadings = new Map<string, { labels: Record<string, string>; reading: QuotaReading }>();
  readonly #live: LiveView;

  readonly #requests = this.#counter(
    'requests_total',
    'Model requests that have ended.',
    'provider',
    'model',
    'purpose',
    'status',
  );
  readonly #tokens = this.#counter(
    'tokens_total',
    'Tokens by kind; the kinds sum to the total. Prewarms are left out.',
    'provider',
    'model',
    'purpose',
    'kind',
  );
  readonly #duration = this.#histogram(
    'turn_duration_seconds',
    'From a request to the end of its reply.',
    DURATION_BUCKETS,
  );
  readonly #firstEvent = this.#histogram(
    'time_to_first_event_seconds',
    'From a request to the first event of its reply.',
    FIRST_EVENT_BUCKETS,
  );
  readonly #fill = this.#histogram(
    'context_fill_ratio',
    "A turn's input and output over Codex's effective context window.",
    FILL_BUCKETS,
  );
  readonly #fallbacks = this.#counter(
    'model_fallback_total',
    'Turns answered by another model than the one asked for.',
    'requested',
    'served',
  );
  readonly #toolCalls = this.#counter(
    'tool_calls_total',
    'Tool calls that the model asked for, those inside scripts included.',
    'tool',
  );
  readonly #blocks = this.#counter('guard_blocks_total', 'Requests that a guard rule refused.', 'rule');
  readonly #findings = this.#counter('findings_total', 'Findings raised.', 'cause');
  readonly #runs = this.#counter('runs_total', 'Runs that have ended.', 'verdict');
  readonly #cost = this.#counter(
    'cost_usd_total',
    'The API price of the turns that have one, in dollars.',
    'model',
  );
  readonly #quota = this.#gauge(
    'quota_used_ratio',
    'The used share of a quota window, as last reported.',
    'limit',
    'window',
  );
  readonly #sessions = this.#gauge('sessions', 'Live sessions by decision.', 'state');
  readonly #inFlight = this.#gauge('turns_in_flight', 'Turns that have started and not ended.');
  readonly #silence = this.#gauge(
    'longest_silence_seconds',
    'The longest that any turn in flight has now gone without progress.',
  );
  readonly #dropped = this.#counter(
    'records_dropped_total',
    'Records that were lost. Their traffic was forwarded.',
    'reason',
  );
  readonly #waiting = this.#gauge(
    'records_waiting',
    'Records held in memory because the database cannot be written.',
  );

  constructor(live: LiveView) {
    this.#live = live;
    // The dashboards tell a restart from a gap in the scrapes by this.
    this.#gauge('start_time_seconds', 'When the recorder started and its counters were 0, in Unix time.').set(
      Math.floor(performance.timeOrigin) / 1000,
    );
    // Prometheus sees no increase in a counter that first appears at 1, so series start at 0 where they can.
    for (const cause of CAUSE_NAMES) this.#findings.inc({ cause }, 0);
    for (const verdict of VERDICTS) this.#runs.inc({ verdict }, 0);
    for (const reason of DROP_REASONS) this.#dropped.inc({ reason }, 0);
  }

  get contentType(): string {
    return this.#registry.contentType;
  }

  text(): Promise<string> {
    const decisions = this.#live.decisions();
    for (const state of STATES.filter((name) => name !== 'ended')) {
      this.#sessions.set({ state }, decisions.filter((decision) => decision.state === state).length);
    }
    const silences = this.#live.silences();
    this.#waiting.set(this.#live.recordsWaiting());
    this.#inFlight.set(silences.length);
    this.#silence.set(Math.round(Math.max(0, ...silences)) / 1000);
    for (const { labels, reading } of this.#quotaReadings.values()) {
      const hasReset = reading.resets_at !== null && reading.resets_at < Date.now();
      this.#quota.set(labels, hasReset ? 0 : reading.used_percent / 100);
    }
    return this.#registry.metrics();
  }

  count(fact: Fact): void {
    if (fact.type === 'turn_started' && fact.turn.requested_model !== null) this.#zeroSeries(fact.turn);
    if (fact.type === 'turn_ended') this.#countTurn(fact.turn);
  }

  countFinding(cause: Cause): void {
    this.#findings.inc({ cause });
  }

  countRun(verdict: Verdict): void {
    this.#runs.inc({ verdict });
  }

  countDropped(reason: DropReason): void {
    this.#dropped.inc({ reason });
  }

  #labelsOf(turn: Turn): { provider: string; model: string; purpose: string } {
    const model = modelOf(turn);
    return {
      provider: PROVIDER,
      model: this.#models.valueFor(model && withoutSnapshotDate(model)),
      purpose: turn.purpose,
    };
  }

  #zeroSeries(turn: Turn): void {
    const labels = this.#labelsOf(turn);
    const { model, purpose } = labels;
    if (this.#zeroed.has(`${purpose} ${model}`)) return;
    this.#zeroed.add(`${purpose} ${model}`);

    for (const status of ENDED_STATUSES) this.#requests.inc({ ...labels, status }, 0);
    if (purpose !== 'prewarm')
      for (const kind of Object.keys(TOKEN_KINDS)) this.#tokens.inc({ ...labels, kind }, 0);
    if (this.#zeroed.has(model)) return;
    this.#zeroed.add(model);
    for (const histogram of [this.#duration, this.#firstEvent, this.#fill]) histogram.zero({ model });
  }

  #countTurn(turn: Turn): void {
    this.#zeroSeries(turn);
    const labels = this.#labelsOf(turn);
    const { model } = labels;
    this.#requests.inc({ ...labels, status: turn.status });
    if (turn.status === 'blocked') this.#blocks.inc({ rule: this.#rules.valueFor(turn.error?.code ?? null) });
    for (const reading of turn.quota) this.#noteQuota(reading);
    if (!isCounted(turn)) return;

    for (const [kind, countIn] of Object.entries(TOKEN_KINDS)) {
      if (turn.usage) this.#tokens.inc({ ...labels, kind }, countIn(turn.usage));
    }
    if (turn.cost_usd !== null) this.#cost.inc({ model }, turn.cost_usd);
    if (turn.duration_ms !== null) this.#duration.observe({ model }, turn.duration_ms / 1000);
    if (turn.first_event_ms !== null) this.#firstEvent.observe({ model }, turn.first_event_ms / 1000);
    const fill = contextFill(turn);
    if (fill !== null) this.#fill.observe({ model }, fill);

    for (const { tool } of workingCalls(turn.tool_calls))
      this.#toolCalls.inc({ tool: this.#tools.valueFor(tool) });
    if (turn.expected_model !== null) {
      const [requested, served] = [turn.expected_model, turn.served_model].map((name) =>
        this.#fallbackModels.valueFor(name),
      );
      this.#fallbacks.inc({ requested, served });
    }
  }

  #noteQuota(reading: QuotaReading): void {
    const limit = this.#limits.valueFor(reading.limit);
    const window = this.#windows.valueFor(windowName(reading.window_minutes));
    this.#quotaReadings.set(`${limit} ${window}`, { labels: { limit, window }, reading });
  }

  #counter(name: string, help: string, ...labelNames: string[]): Counter {
    return new Counter({ name: PREFIX + name, help, labelNames, registers: [this.#registry] });
  }

  #gauge(name: string, help: string, ...labelNames: string[]): Gauge {
    return new Gauge({ name: PREFIX + name, help, labelNames, registers: [this.#registry] });
  }

  #histogram(name: string, help: string, buckets: number[]): Histogram {
    return new Histogram({
      name: PREFIX + name,
      help,
      buckets,
      labelNames: ['model'],
      registers: [this.#registry],
    });
  }
}
