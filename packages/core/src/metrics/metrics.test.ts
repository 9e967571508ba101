import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { decide } from '../diagnosis/decide.ts';
import type { ToolCall } from '../model/tool.ts';
import { newTurn, type Turn, turnError } from '../model/turn.ts';
import { usageOf } from '../model/usage.ts';
import { Metrics } from './metrics.ts';

const hasPromtool = spawnSync('promtool', ['--version']).status === 0;

function newMetrics(): Metrics {
  return new Metrics({
    decisions: () => [decide(null, 0)],
    silences: () => [1500, 200],
    recordsWaiting: () => 0,
  });
}

function callOf(tool: string): ToolCall {
  return { call_id: 'call', tool, kind: 'other', program: null, argument_bytes: 1, hash: 'hash' };
}

function countTurn(metrics: Metrics, known: Partial<Turn>): void {
  const turn = newTurn({
    id: 1,
    session_id: 'session',
    thread_id: 'thread',
    started_at: 0,
    status: 'completed',
    requested_model: 'gpt-5.5',
    usage: usageOf({ input: 100_000, cached: 90_000, output: 1000, reasoning: 400 }),
    context_window: 202_000,
    first_event_ms: 250,
    duration_ms: 4000,
    ...known,
  });
  metrics.count({ type: 'turn_ended', at: 0, turn });
}

/** Something in every metric. The process's start time is the one value that differs between runs. */
async function sampleText(): Promise<string> {
  const metrics = newMetrics();
  const quota = [{ limit: 'codex', window_minutes: 300, used_percent: 42, resets_at: null }];
  countTurn(metrics, { purpose: 'prewarm' });
  countTurn(metrics, { cost_usd: 0.125, tool_calls: [callOf('exec_command')], quota });
  countTurn(metrics, { expected_model: 'gpt-6', served_model: 'gpt-5.5', usage: null });
  countTurn(metrics, { status: 'blocked', error: turnError(null, { code: 'max_tokens' }) });
  metrics.countFinding('stream_stalled');
  metrics.countRun('completed');
  metrics.countDropped('queue_full');
  return (await metrics.text()).replace(/^(\w+start_time_seconds) .*/m, '$1 0');
}

test('every name, label and value is as in the golden file', async () => {
  await expect(await sampleText()).toMatchFileSnapshot('metrics.golden.prom');
});

test.runIf(hasPromtool)('promtool finds nothing wrong', async () => {
  const result = spawnSync('promtool', ['check', 'metrics'], { input: await sampleText(), encoding: 'utf8' });

  expect(result).toMatchObject({ status: 0, stderr: '' });
});

test('10,000 distinct names leave the series capped, and every turn counted', async () => {
  const metrics = newMetrics();
  for (let index = 0; index < 10_000; index += 1) {
    countTurn(metrics, {
      served_model: `model-${index}`,
      expected_model: `expected-${index}`,
      tool_calls: [callOf(`tool-${index}`)],
      quota: [{ limit: `limit-${index}`, window_minutes: index + 1, used_percent: 1, resets_at: null }],
    });
  }

  const text = await metrics.text();
  const valuesOf = (label: string) => new Set(text.match(new RegExp(`\\b${label}="[^"]*"`, 'g'))).size;
  expect(['model', 'tool', 'requested', 'served', 'limit', 'window'].map(valuesOf)).toEqual([
    21, 51, 6, 6, 6, 6,
  ]);
  expect(text).toContain('model="other",purpose="user",status="completed"} 9980');
  expect(text).toContain('tool_calls_total{tool="other"} 9950');
});

test.each(['two words', 'quote"\n', '/home/me/model.gguf', 'x'.repeat(65)])(
  '%j is no label',
  async (name) => {
    const metrics = newMetrics();
    countTurn(metrics, { served_model: name });

    expect(new Set((await metrics.text()).match(/\bmodel="[^"]*"/g))).toEqual(new Set(['model="other"']));
  },
);
