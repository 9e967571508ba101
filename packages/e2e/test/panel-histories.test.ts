import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { PANELS, queriesOf, type View } from './fixtures/grafana.ts';
import { describeWith } from './fixtures/stack.ts';

/** Series without their prefix, and their values in promtool's notation: one a minute, `_` for none. */
type History = Record<string, string>;

const MINUTE = 60;
const SECOND_HOUR: View = { from: 60 * MINUTE, to: 120 * MINUTE };
const STARTED = 'start_time_seconds{host="desk"}';
const TOKENS = 'tokens_total{host="desk", model="a", purpose="user"}';
const OTHER_TOKENS = 'tokens_total{host="desk", model="b", purpose="poll"}';

describeWith(['promtool'], 'Panels over histories that take hours to live through', () => {
  test.each<[string, History, number]>([
    ['nothing recorded', {}, 0],
    ['only what falls within the range', { [STARTED]: '0x150', [TOKENS]: '100x79 130x49 999x20' }, 30],
    [
      'a first run that ended before the first scrape',
      { [STARTED]: '_x90 5390x30', [TOKENS]: '_x90 70x30' },
      70,
    ],
    ['a series that appears above 0', { [STARTED]: '0x120', [TOKENS]: '_x90 70x30' }, 70],
    [
      'both sides of a restart after which the counter is lower',
      { [STARTED]: '0x89 5390x30', [TOKENS]: '100x69 130x19 7x30' },
      37,
    ],
    [
      'both sides of a restart after which the counter is higher',
      { [STARTED]: '0x89 5390x30', [TOKENS]: '100x69 130x19 500x30' },
      530,
    ],
    [
      'each of three lives that reached the same value',
      { [STARTED]: '_x70 4190x9 4790x9 5390x30', [TOKENS]: '_x70 5x50' },
      15,
    ],
    ['a recorder that has since stopped', { [STARTED]: '0x89 stale', [TOKENS]: '100x69 130x19 stale' }, 30],
    [
      'what was used while scrapes failed, and nothing twice',
      { [STARTED]: '0x79 stale _x19 0x20', [TOKENS]: '100x79 stale _x19 130x20' },
      30,
    ],
    [
      'only new work when the range begins during a sleep',
      { [STARTED]: '0x29 _x50 0x40', [TOKENS]: '100x29 _x50 100x9 130x30', [OTHER_TOKENS]: '_x100 7x20' },
      37,
    ],
  ])('the token card counts %s', (_, history, tokens) => {
    expectPanel('Tokens', SECOND_HOUR, history, { '{}': tokens });
  });

  test.each([
    ['just afterwards', { from: 32 * MINUTE, to: 92 * MINUTE }],
    ['over a week', { from: 120 * MINUTE - 7 * 24 * 60 * MINUTE, to: 120 * MINUTE }],
  ])('a restart of Prometheus too, which marks nothing stale, counts nothing twice %s', (_, view) => {
    const history = { [STARTED]: '_x70 4190x19 5390x30', [TOKENS]: '_x70 40x19' };

    expectPanel('Tokens', view, history, { '{}': 40 });
  });

  test('old work does not count in the moment between waking and the next step', () => {
    const history = { [STARTED]: '0x29 _x671 0', [TOKENS]: '100x29 _x671 100' };

    // Steps are 7 s apart in this range, and none falls in its last second.
    const to = 701 * MINUTE + 1;

    expectPanel('Tokens', { from: to - 7 * 5000, to }, history, { '{}': 0 });
  });

  test('a label that appears within the range counts whole, beside one that was there before', () => {
    const history = { [STARTED]: '0x120', [TOKENS]: '100x79 130x40', [OTHER_TOKENS]: '_x100 7x20' };

    expectPanel('Tokens by model', SECOND_HOUR, history, { '{model="a"}': 30, '{model="b"}': 7 });
  });

  test('hosts with one address are summed, and the host variable picks one', () => {
    const history = {
      [STARTED]: '0x120',
      [TOKENS]: '100x79 130x40',
      'start_time_seconds{host="laptop"}': '_x90 5390x30',
      'tokens_total{host="laptop"}': '_x90 7x30',
    };

    expectPanel('Tokens', SECOND_HOUR, history, { '{}': 37 });
    expectPanel('Tokens', { ...SECOND_HOUR, host: 'laptop' }, history, { '{}': 7 });
  });

  test('a scrape job that sets no host label works', () => {
    const history = { 'start_time_seconds{}': '0x120', 'tokens_total{}': '100x79 130x40' };

    expectPanel('Tokens', SECOND_HOUR, history, { '{}': 30 });
  });

  test('causes lists those raised within the range', () => {
    const history = {
      [STARTED]: '0x120',
      'findings_total{host="desk", cause="stream_stalled"}': '1x79 3x40',
      'findings_total{host="desk", cause="tool_loop"}': '4x120',
    };

    expectPanel('Causes', SECOND_HOUR, history, { '{cause="stream_stalled"}': 2 });
  });

  test("guard blocks shows a rule's first block", () => {
    const history = { [STARTED]: '0x120', 'guard_blocks_total{host="desk", rule="max_tokens"}': '_x90 1x30' };

    expectPanel('Guard blocks', SECOND_HOUR, history, { '{rule="max_tokens"}': 1 });
  });

  test('records dropped sums its reasons', () => {
    const history = {
      [STARTED]: '0x120',
      'records_dropped_total{host="desk", reason="queue_full"}': '0x79 3x40',
      'records_dropped_total{host="desk", reason="write_failed"}': '0x99 1x20',
    };

    expectPanel('Records dropped', SECOND_HOUR, history, { '{}': 4 });
  });

  test('a graph shows a series that appears above 0, and no spike after a sleep', () => {
    // Over this range a point looks back ten minutes.
    const view = { from: 120 * MINUTE - 595 * 300, to: 120 * MINUTE };
    const born = { [STARTED]: '0x120', [TOKENS]: '_x115 70x5' };
    const woken = { [STARTED]: '0x29 _x85 0x5', [TOKENS]: '70x29 _x85 70x5' };

    expectPanel('Tokens a minute', view, born, { '{purpose="user"}': 7 });
    expectPanel('Tokens a minute', view, woken, {});
  });
});

function expectPanel(title: string, view: View, history: History, samples: Record<string, number>): void {
  const panel = PANELS.find((each) => each.title === title) ?? expect.fail(`No panel is titled ${title}.`);
  const unitTest = {
    interval: '1m',
    input_series: Object.entries(history).map(([series, values]) => ({
      series: `codex_blackbox_${series.replace('{', '{job="codex-blackbox", instance="127.0.0.1:9091", ')}`,
      values,
    })),
    promql_expr_test: queriesOf(panel, view).map(({ expression }) => ({
      expr: expression,
      eval_time: `${view.to}s`,
      exp_samples: Object.entries(samples).map(([labels, value]) => ({ labels, value })),
    })),
  };
  const folder = mkdtempSync(join(tmpdir(), 'blackbox-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  writeFileSync(join(folder, 'test.yml'), JSON.stringify({ tests: [unitTest] }));

  const { status, stdout, stderr } = spawnSync('promtool', ['test', 'rules', 'test.yml'], { cwd: folder });

  expect(status, `${stdout}${stderr}`).toBe(0);
}
