import { spawnSync } from 'node:child_process';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { cutsStream, runs, says, stalls } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import { expect, test } from 'vitest';
import { sendTurn } from './fixtures/recorder.ts';
import { type Rig, startRig } from './fixtures/rig.ts';
import { describeWith } from './fixtures/stack.ts';

const tokens = { input: 10_000, cached: 4000, output: 500 };
const read = (rig: Rig, name: string) => readFileSync(join(rig.project, name), 'utf8');

test("a run's report is its session's postmortem, agrees with `status`, and reads the same anywhere", async () => {
  const rig = await startRig(
    story([cutsStream('reset'), runs('false', { tokens }), says('Done.', { tokens })]),
  );

  const { code } = await rig.exec(['--expect', 'out.txt', '--report', 'reports/run.md']);
  const report = await rig.json('postmortem');

  expect(code).toBe(11);
  expect(report).toMatchObject({
    schema: 1,
    outcome: { verdict: 'unverified', cause: 'artifact_missing' },
    totals: { total_tokens: 21_000 },
    lost: { retries: 1 },
    tool_results: [{ program: 'false', exit_code: 1 }],
    runs: (await rig.json('runs')).runs,
  });
  expect(report.decision).toEqual(await rig.json('status'));
  expect(report.turns).toEqual(rig.stored('turns'));
  expect(report.continue_prompt).toContain('`false`, failed with exit code 1');
  expect(read(rig, 'reports/run.md')).toMatch(/^# Unverified: artifact_missing\n/);
  expect(read(rig, 'reports/run.md')).toMatch(/stream_cut \(careful · past.*\n\n.*\n- \*\*If it comes back:/);

  const elsewhere = { TZ: 'Asia/Kathmandu', LC_ALL: 'de_DE.UTF-8', COLUMNS: '40', FORCE_COLOR: '1' };
  for (const format of ['text', 'markdown', 'html', 'json']) {
    const args = ['postmortem', '--format', format];
    const { stdout } = await rig.blackbox(args);
    expect((await rig.blackbox(args, { env: elsewhere })).stdout).toBe(stdout);
    expect(stdout).not.toMatch(/NaN|undefined|Do the task/);
    if (format === 'markdown') expect(read(rig, 'reports/run.md')).toBe(stdout);
  }
});

test('a cause beside a success reads as a warning, and a refused request is charged to no tool', async () => {
  const rig = await startRig(story([...Array(5).fill(runs('ls missing')), says('Done.')]));

  await rig.exec();
  expect((await rig.blackbox(['postmortem'])).stdout).toMatch(/^Completed, but with tool_loop\n/);

  await rig.exec(['--max-turns', '1']);
  expect((await rig.json('postmortem')).by_tool).toMatchObject([{ tool: 'ls' }]);
});

test('the extension chooses the format unless a flag does, and a bad choice is a usage error', async () => {
  const rig = await startRig(story([says('Done.')]));
  const written = async (name: string, ...flags: string[]) => {
    expect(await rig.blackbox(['postmortem', '--output', name, ...flags])).toMatchObject({
      code: 0,
      stdout: '',
    });
    return read(rig, name);
  };

  expect(await written('a.HTML')).toMatch(/^<!doctype html>/);
  expect(await written('a.md')).toMatch(/^# Watching/);
  expect(await written('a.log')).toMatch(/^Watching/);
  expect(await written('a.md', '--json')).toMatch(/^\{"schema":1/);
  for (const flags of [
    ['--format', 'pdf'],
    ['--json', '--format', 'html'],
    ['--output', '.'],
    ['--output', ''],
    ['nope'],
  ])
    expect(await rig.blackbox(['postmortem', ...flags])).toMatchObject({ code: 2, stdout: '' });
  expect((await rig.exec(['--report', '.'])).code).toBe(2);
  expect(rig.simulator.served.turns).toBe(0);
});

test('a run with no session leaves both files, with its cause', async () => {
  const rig = await startRig(story([says('Unreachable.')]), { provider: 'custom' });
  appendFileSync(join(rig.codexHome, 'config.toml'), 'wire_api = "chat"\n');

  expect((await rig.exec(['--report', 'run.html', '--metrics-file', 'run.prom'])).code).toBe(1);

  expect(read(rig, 'run.html')).toContain('<h1>Failed: codex_config_error</h1>');
  expect(read(rig, 'run.prom')).toContain('codex_blackbox_runs_total{verdict="failed"} 1');
  expect(read(rig, 'run.prom')).toContain('codex_blackbox_findings_total{cause="codex_config_error"} 1');
});

test('a turn in flight shows in a live report, and an interrupted run still writes its own', async () => {
  const rig = await startRig(story([stalls('mid_stream')]));
  const running = rig.exec(['--report', 'run.json']);
  await expect
    .poll(() => rig.simulator.requests.length > 0 && rig.turns().length, { timeout: 20_000 })
    .toBe(1);

  expect((await rig.blackbox(['postmortem'])).stdout).toMatch(/so far[\s\S]*in flight/);
  running.child.kill('SIGTERM');

  expect((await running).code).toBe(143);
  expect(JSON.parse(read(rig, 'run.json'))).toMatchObject({
    live: false,
    outcome: { verdict: 'interrupted' },
  });
});

test('a report that cannot be written is named, and leaves the verdict alone', async () => {
  const rig = await startRig(story([says('Done.')]));

  const { code, stderr } = await rig.exec(['--report', 'out/run.md', '--verify', 'rmdir out']);

  expect(code).toBe(0);
  expect(stderr).toContain('--report out/run.md was not written');
});

test('quota that another recorded session used is not called unexplained', async () => {
  let used = 0;
  const rig = await startRig(() => {
    const quota = [{ usedPercent: used++, windowMinutes: 300, resetAt: 4_000_000_000 }];
    return says('Done.', { tokens, quota });
  });
  await rig.open();
  for (const [index, session] of [...'aaaabbbbbbaa'].entries()) {
    await sendTurn(rig, { session });
    await expect.poll(() => rig.turns().filter(({ usage }) => usage).length).toBe(index + 1);
  }

  expect((await rig.json('postmortem', 'a')).quota).toMatchObject([
    { moved_percent: 11, estimated_unexplained_percent: 0 },
  ]);
});

describeWith(['promtool'], 'the metrics file', () => {
  test('holds its own run alone, even in a resumed session, and promtool accepts it', async () => {
    const rig = await startRig(
      story([says('One.', { tokens }), says('Two.', { tokens: { input: 70, output: 7 } })]),
    );
    await rig.exec();

    await rig.exec(['--metrics-file', 'run.prom'], ['resume', '--last', 'Again.']);

    const input = read(rig, 'run.prom');
    const counts = [...input.matchAll(/^codex_blackbox_tokens_total\S+ (\d+)$/gm)].map(([, count]) =>
      Number(count),
    );
    expect(counts.reduce((sum, count) => sum + count)).toBe(77);
    expect(input).toContain('codex_blackbox_runs_total{verdict="completed"} 1');
    expect((await rig.json('postmortem')).runs).toHaveLength(2);
    expect(spawnSync('promtool', ['check', 'metrics'], { input, encoding: 'utf8' })).toMatchObject({
      status: 0,
      stderr: '',
    });
  });
});
