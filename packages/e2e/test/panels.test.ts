import { addsFile, fails, runs, says, saysNothing, stalls } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import { expect, test } from 'vitest';
import { PANELS, type Panel, queriesOf } from './fixtures/grafana.ts';
import { describeWithStack, HOST_LABEL, type StackRig, startStackRig } from './fixtures/stack.ts';

/** By panel title, then by legend. */
type Shown = Record<string, Record<string, unknown>>;

const HOUR = 3600;
const DAY = 24 * HOUR;
/** How far back a graph's point looks over a day: far enough to hold the whole test. */
const WINDOW_MINUTES = (DAY / 300 + 5) / 60;
const POLL = { timeout: 60_000, interval: 1000 };

const MODEL = 'gpt-5.5';
const FALLBACK = 'gpt-5.5-mini';
const OPTIONS = {
  login: 'chatgpt',
  settings: `model = "${MODEL}"`,
  config: `
    [prices."${MODEL}"]
    input = 10
    cached_input = 1
    output = 100

    [prices."${FALLBACK}"]
    input = 2
    cached_input = 1
    output = 10`,
} as const;

const near = (value: number) => expect.closeTo(value, 6);
const between = (low: number, high: number) => expect.toSatisfy((value) => value > low && value <= high);

describeWithStack('Dashboard panels, from real Prometheus', () => {
  test('every panel shows what the first runs did', async () => {
    const resetAt = Math.round(Date.now() / 1000) + HOUR;
    const quota = [
      { usedPercent: 42, windowMinutes: 300, resetAt },
      { usedPercent: 7, windowMinutes: 10_080, resetAt },
    ];
    let plot = story([
      runs('ls', { tokens: { input: 10_000, output: 300, reasoning: 100 }, thinkMs: 600 }),
      fails('server_error', 'Try again.', { tokens: null }),
      addsFile('note.txt', 'hello', { tokens: { input: 20_000, cached: 9000, output: 200 } }),
      says('Done.', { tokens: { input: 30_000, cached: 20_000, output: 100 }, servedModel: FALLBACK, quota }),
    ]);
    const rig = await startStackRig((request) => plot(request), OPTIONS);

    expect((await rig.exec()).code).toBe(0);
    plot = story([saysNothing({ tokens: { input: 2000, output: 0 } })]);
    expect((await rig.exec()).code).toBe(10);
    const latency = await percentiles(rig, 'turn_duration_seconds', 'duration_ms');
    const firstEvent = await percentiles(rig, 'time_to_first_event_seconds', 'first_event_ms');
    plot = story([stalls('mid_stream')]);
    rig.exec();

    const cost = { [MODEL]: 0.13 + 0.139 + 0.02, [FALLBACK]: 0.041 };
    // Of four turns, the fullest is alone between 10% and 25% of the window.
    const fill = near(0.1 + 0.15 * 0.8);
    const windows = { [`codex 5h ${HOST_LABEL}`]: 0.42, [`codex 7d ${HOST_LABEL}`]: 0.07 };
    const expected: Shown = {
      'Sessions by state': { healthy: 1 },
      ...cards({
        'Turns in flight': 1,
        'Longest silence': between(0, 60),
        'Recorders down': 0,
        Requests: 5,
        'Failed requests': 1,
        'Runs that did no work': 1,
        'Records dropped': 0,
        'Context fill, p95': fill,
        Tokens: 62_600,
        'Cache hit ratio': near(29_000 / 62_000),
        Cost: near(0.33),
      }),
      Causes: { empty_output: 1, model_fallback: 1, upstream_error: 1 },
      'Guard blocks': {},
      'Run verdicts': { completed: 1, no_work: 1 },
      'Model fallback': { [`${MODEL} → ${FALLBACK}`]: 1 },
      'Turn latency': latency,
      'Turn latency over time': latency,
      'Time to first event': firstEvent,
      'Time to first event over time': firstEvent,
      'Context fill over time': { p95: fill },
      'Request rate': { completed: near(4 / WINDOW_MINUTES), failed: near(1 / WINDOW_MINUTES) },
      'Requests by status': { completed: 4, failed: 1 },
      'Tool-call intent': { exec_command: 1, apply_patch: 1 },
      'Tokens by model': { [MODEL]: 32_500, [FALLBACK]: 30_100 },
      'Tokens by kind': {
        uncached_input: 33_000,
        cached_input: 29_000,
        visible_output: 500,
        reasoning_output: 100,
      },
      'Tokens by purpose': { user: 62_600 },
      'Tokens by host': { [HOST_LABEL]: 62_600 },
      'Tokens a minute': { user: near(62_600 / WINDOW_MINUTES) },
      'Tokens a request': { user: 62_600 / 5 },
      'Uncached input by purpose': { user: 33_000 },
      'Cache hit ratio over time': { [MODEL]: near(9000 / 32_000), [FALLBACK]: near(2 / 3) },
      'Quota windows': windows,
      'Quota over time': windows,
      'Cost by model': { [MODEL]: near(cost[MODEL]), [FALLBACK]: near(cost[FALLBACK]) },
      'Cost by host': { [HOST_LABEL]: near(0.33) },
      'Cost an hour': {
        [MODEL]: near((cost[MODEL] * 60) / WINDOW_MINUTES),
        [FALLBACK]: near((cost[FALLBACK] * 60) / WINDOW_MINUTES),
      },
    };

    await expect.poll(() => shown(rig, PANELS, DAY), POLL).toEqual(expected);
    const firing = async () => (await rig.query('ALERTS')).map(({ labels }) => labels.alertname).sort();
    await expect.poll(firing, POLL).toEqual(['CodexModelFallback', 'CodexRunDidNoWork']);
  });

  test('a loop, and the two rules that then refuse a request, show as causes and blocks', async () => {
    const rig = await startStackRig(story([runs('ls missing')]), OPTIONS);
    const titles = ['Causes', 'Guard blocks', 'Run verdicts', 'Requests by status'];
    const panels = PANELS.filter(({ title }) => titles.includes(title));

    expect((await rig.exec(['--max-turns', '2'])).code).toBe(12);
    rig.configure('[guard]\nblock_on = ["tool_loop"]');
    expect((await rig.exec()).code).toBe(12);

    await expect
      .poll(() => shown(rig, panels, HOUR), POLL)
      .toEqual({
        Causes: { budget_exceeded: 2, tool_loop: 1 },
        'Guard blocks': { 'run.max_turns': 1, 'block_on.tool_loop': 1 },
        'Run verdicts': { blocked: 2 },
        'Requests by status': { completed: rig.simulator.served.turns, blocked: 2 },
      });
  });

  test('cards keep their totals through a restart, and count nothing twice', async () => {
    const scenario = story([says('Done.', { tokens: { input: 1000, output: 10 } })]);
    const rig = await startStackRig(scenario, OPTIONS);
    const panels = PANELS.filter(({ title }) => ['Requests', 'Tokens', 'Cost'].includes(title));
    const afterRuns = (count: number) =>
      cards({ Requests: count, Tokens: count * 1010, Cost: near(count * 0.011) });
    const started = async () => (await rig.query('codex_blackbox_start_time_seconds'))[0]?.value;

    await rig.exec();
    await expect.poll(() => shown(rig, panels, HOUR), POLL).toEqual(afterRuns(1));

    const firstStart = await started();
    await rig.blackbox(['down']);
    await rig.blackbox(['up', '--no-grafana']);
    await expect.poll(started, POLL).toBeGreaterThan(firstStart);
    expect(await shown(rig, panels, HOUR)).toEqual(afterRuns(1));

    await rig.exec();
    await expect.poll(() => shown(rig, panels, HOUR), POLL).toEqual(afterRuns(2));
  });
});

/** The latest figures on the panels, for a time range that ends now. */
async function shown(rig: StackRig, panels: Panel[], seconds: number): Promise<Shown> {
  const to = Math.floor(Date.now() / 1000);
  const figures: Shown = {};
  for (const panel of panels) {
    figures[panel.title] = {};
    for (const { expression, range, legend } of queriesOf(panel, { from: to - seconds, to })) {
      for (const { labels, value } of await rig.query(expression, range)) {
        figures[panel.title][legend(labels)] = value;
      }
    }
  }
  return figures;
}

/** A card with one figure has its title for a legend. */
function cards(figures: Record<string, unknown>): Shown {
  return Object.fromEntries(Object.entries(figures).map(([title, value]) => [title, { [title]: value }]));
}

/** Each percentile must lie in the bucket that holds the recorded turn of its rank. */
async function percentiles(rig: StackRig, histogram: string, field: string) {
  const buckets = (await rig.metrics()).matchAll(new RegExp(`${histogram}_bucket.*le="([\\d.]+)"`, 'g'));
  const edges = [...buckets].map(([, edge]) => Number(edge));
  const seconds = rig.turns().map((turn) => turn[field] / 1000);
  seconds.sort((a, b) => a - b);

  const at = (share: number) => {
    const value = seconds[Math.ceil(share * seconds.length) - 1];
    const below = edges.filter((edge) => edge < value);
    return between(Math.max(0, ...below), Math.min(...edges.filter((edge) => edge >= value)));
  };
  return { p50: at(0.5), p95: at(0.95) };
}
