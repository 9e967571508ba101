import { usageOf } from '@blackbox/core/model/usage';
import { saveQuota } from '@blackbox/core/store/quota';
import { runs, says } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import { expect, test } from 'vitest';
import { getJson } from './fixtures/api.ts';
import { storePast, withStore } from './fixtures/history.ts';
import { startRig } from './fixtures/rig.ts';

const HOUR = 3_600_000;

const emptyRig = () => startRig(story([]), { env: { TZ: 'UTC' } });
const at = (...times: string[]) => times.map((time) => ({ started_at: Date.parse(time) }));
const turnsByKey = ({ rows }) => rows.map(({ key, totals }) => `${key} ${totals.turns}`);
const polls = (count: number) => Array(count).fill({ purpose: 'poll' });

test('every grouping of a real run sums to what the upstream served', async () => {
  const rig = await startRig(story([runs('ls'), says('Done.')]));
  await rig.exec();
  const { turns, total_tokens } = rig.simulator.served;

  for (const by of ['day', 'week', 'month', 'model', 'project', 'session', 'purpose']) {
    expect(await rig.json('usage', '--by', by), by).toMatchObject({
      schema: 1,
      sessions: 1,
      totals: { turns, total_tokens },
    });
  }
  expect(turnsByKey(await rig.json('usage', '--by', 'project', '--project', '.'))).toEqual([
    `${rig.project} 2`,
  ]);
});

test("days, weeks and months are cut by the zone's clocks, across a change of them", async () => {
  const rig = await emptyRig();
  // In New York, Sunday 2 November 2025 had 25 hours.
  storePast(
    rig,
    'one',
    at('2025-11-01T03:59Z', '2025-11-02T04:00Z', '2025-11-03T04:59Z', '2025-11-03T05:00Z'),
  );
  storePast(rig, 'two', at('2025-06-01T18:14Z', '2025-06-01T18:15Z'));
  const newYork = async (...flags) =>
    turnsByKey(await rig.json('usage', '--timezone', 'America/New_York', '--since', '2025-10', ...flags));

  expect(await newYork()).toEqual(['2025-10-31 1', '2025-11-02 2', '2025-11-03 1']);
  expect(await newYork('--by', 'week')).toEqual(['2025-10-27 3', '2025-11-03 1']);
  expect(await newYork('--by', 'month')).toEqual(['2025-10 1', '2025-11 3']);
  expect(await newYork('--until', '2025-11-02')).toEqual(['2025-10-31 1', '2025-11-02 2']);
  const local = await rig.blackbox(['usage', '--json', '--until', '20250630'], {
    env: { TZ: 'Asia/Kathmandu' },
  });
  expect(turnsByKey(JSON.parse(local.stdout))).toEqual(['2025-06-01 1', '2025-06-02 1']);

  await rig.open();
  const { step, periods } = await getJson(
    rig,
    '/api/overview?since=2025-11-02&until=2025-11-02&timezone=America/New_York',
  );
  expect([step, periods.length, periods[0].totals.turns, periods[24].totals.turns]).toEqual([
    'hour',
    25,
    1,
    1,
  ]);
});

test('unpriced turns and turns without usage are counted apart, never as $0', async () => {
  const rig = await emptyRig();
  storePast(rig, 'one', [{}, { served_model: 'new', cost_usd: null }, { usage: null, cost_usd: null }]);

  const { stdout } = await rig.blackbox(['usage', '--by', 'model']);

  expect(stdout).toMatch(/^new +1 +200 +800 +100 +40 +1\.1k +unpriced/m);
  expect(stdout).toMatch(/^Total +3 .* \$0\.010\+/m);
  expect(stdout).toMatch(/estimate at API prices.*leaves out 1 unpriced turn.*1 turn reported no usage/s);
});

test('a subscriber is told that cost is no bill, and sees each window with its burn rate', async () => {
  const rig = await emptyRig();
  const now = Date.now();
  storePast(rig, 'one', [{}]);
  withStore(rig, (database) => {
    const read = (window_minutes, used_percent, resetsIn, ago) =>
      saveQuota(
        database,
        { limit: 'codex', window_minutes, used_percent, resets_at: now + resetsIn * HOUR },
        now - ago * HOUR,
      );
    // The window before this one ended on the same figure.
    read(300, 60, -4, 5);
    read(300, 60, 3, 0);
    read(10_080, 90, -1, 2);
  });

  expect((await rig.json('usage')).quota).toMatchObject([
    { used_percent: 60, burn_percent_per_hour: expect.closeTo(30, 0) },
    { used_percent: 0, resets_at: null, burn_percent_per_hour: null, runs_out_at: null },
  ]);
  const { stdout } = await rig.blackbox(['usage']);
  expect(stdout).toContain('a ChatGPT plan is not billed by the token');
  expect(stdout).toMatch(/^5h +60% .* resets in 3 h +30% an hour, runs out in 80 min$/m);
});

test('avoidable spend sums the findings of the biggest sessions, and says how many those are', async () => {
  const rig = await emptyRig();
  storePast(rig, 'worst', polls(40));
  storePast(rig, 'bad', polls(30));
  for (let index = 0; index < 20; index += 1) storePast(rig, `small-${index}`, [{}]);

  expect((await rig.json('usage')).avoidable).toMatchObject({
    sessions_examined: 20,
    causes: [
      {
        cause: 'polling_drain',
        extra_tokens: 77_000,
        extra_cost_usd: 0.7,
        sessions: 2,
        worst_session_id: 'worst',
      },
    ],
  });
  const { stdout } = await rig.blackbox(['usage', '--by', 'session', '--limit', '2']);
  expect(stdout).toMatch(/^20 more +20 .*in the 20 biggest of 22 sessions.*polling_drain +77k/ms);
});

test('the table fits the terminal, and recorded names stay text in it and in a spreadsheet', async () => {
  const rig = await emptyRig();
  const models = ['=1+1', ' @SUM(A1)', 'a;=1', 'say "a,b"', 'red\u001b[31m\nline', '模型'.repeat(30)];
  storePast(rig, 'one', [...polls(30), ...models.map((served_model) => ({ served_model }))]);

  for (const columns of [40, 80, 120]) {
    const { stdout } = await rig.blackbox(['usage', '--by', 'model'], { env: { COLUMNS: String(columns) } });
    const widths = stdout.split('\n').map((line) => line.replace(/[模型]/g, '..').length);
    expect(Math.max(...widths)).toBeLessThanOrEqual(columns);
    expect(stdout).not.toContain('\u001b');
  }
  const lines = (await rig.blackbox(['usage', '--by', 'model', '--csv'])).stdout.trimEnd().split('\n');
  expect(lines[0]).toMatch(/^model,turns,turns_without_usage,input_tokens,/);
  expect(
    lines
      .slice(2)
      .map((line) => line.replace(',1,0,1000,800,200,0,100,40,1100,0.01,0', ''))
      .sort(),
  ).toEqual(["'=1+1", "'@SUM(A1)", "a;'=1", '"say ""a,b"""', 'red\ufffd[31m line', models[5]].sort());
});

test('the Overview filters, gives percentiles within 6%, and keeps its figures when the turns are gone', async () => {
  const rig = await emptyRig();
  const usage = usageOf({ input: 420, output: 0 });
  const timed = Array.from({ length: 100 }, (_unused, index) => ({
    duration_ms: (index + 1) * 100,
    usage,
    context_window: 1000,
  }));
  storePast(rig, 'one', timed);
  storePast(
    rig,
    'two',
    [{ served_model: 'mini', expected_model: 'gpt-5.5' }, { status: 'failed' }],
    '/projects/docs',
  );
  withStore(rig, (database) => {
    for (const table of ['turns', 'facts', 'sessions']) database.run(`DELETE FROM ${table}`);
  });
  await rig.open();

  const shop = await getJson(rig, '/api/overview?since=7d&project=/projects/shop');
  expect(shop).toMatchObject({
    sessions: 1,
    totals: { turns: 100 },
    choices: { models: ['gpt-5.5', 'mini'] },
  });
  expect(shop.spreads).toMatchObject({ first_event_ms: null, context_fill: { p50: 0.42, p95: 0.42 } });
  expect(Math.abs(shop.spreads.duration_ms.p50 / 5000 - 1)).toBeLessThan(0.06);
  expect(Math.abs(shop.spreads.duration_ms.p95 / 9500 - 1)).toBeLessThan(0.06);
  expect((await getJson(rig, '/api/overview?model=mini')).counts).toMatchObject({
    status: [{ key: 'completed', count: 1 }],
    fallback: [{ key: 'gpt-5.5 → mini', count: 1 }],
  });
  expect(turnsByKey(await rig.json('usage', '--by', 'project'))).toEqual([
    '/projects/shop 100',
    '/projects/docs 2',
  ]);
});

test('with nothing recorded it says what to run, and a bad flag is named with its value', async () => {
  const rig = await emptyRig();
  const refusals = [
    ['--since 2025-02-31', '--since is "2025-02-31"'],
    ['--since 2025-03-02 --until 2025-03-01', 'not before --until'],
    ['--timezone Mars', '"Mars"'],
    ['--by year', "'year'"],
    ['--csv --json', '--csv and --json'],
  ];

  expect(await rig.blackbox(['usage'])).toMatchObject({
    code: 0,
    stdout: '',
    stderr: expect.stringContaining('blackbox run codex'),
  });
  expect(await rig.json('usage')).toMatchObject({
    rows: [],
    quota: [],
    totals: { turns: 0, cost_usd: null },
  });
  for (const [flags, words] of refusals) {
    expect(await rig.blackbox(['usage', ...flags.split(' ')])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(words),
    });
  }
});
