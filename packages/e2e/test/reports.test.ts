import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { says } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import { expect, test } from 'vitest';
import { sendTurn, UP } from './fixtures/recorder.ts';
import { type Rig, startRig } from './fixtures/rig.ts';

const done = () => story([says('Done.', { tokens: { input: 100_000, cached: 90_000, output: 1000 } })]);

async function record(rig: Rig, ...turns: Parameters<typeof sendTurn>[1][]) {
  const before = rig.turns().length;
  for (const turn of turns) await sendTurn(rig, turn);
  await expect.poll(() => rig.turns().filter(({ usage }) => usage).length).toBe(before + turns.length);
}

test('with nothing recorded, reports say so, exit 0 and leave no file', async () => {
  const rig = await startRig(done());

  expect(await rig.blackbox(['status'])).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/^Watching/),
  });
  expect(await rig.blackbox(['sessions'])).toMatchObject({
    code: 0,
    stdout: '',
    stderr: expect.stringContaining('yet'),
  });
  expect(await rig.json('status')).toMatchObject({ schema: 1, state: 'watching', session_id: null });
  expect(await rig.json('sessions')).toMatchObject({ schema: 1, sessions: [] });
  expect(existsSync(rig.home)).toBe(false);
});

test('a session is named by a unique prefix, or by `last`, which prefers this project', async () => {
  const rig = await startRig(done());
  const inside = join(rig.project, 'src');
  mkdirSync(inside);
  await rig.open();
  await record(rig, { session: 'ab-here' }, { session: 'ab-there', project: '/elsewhere', model: 'Mine' });
  const status = (wanted: string, cwd = rig.project) => rig.blackbox(['status', wanted], { cwd });
  const listed = async (...flags: string[]) =>
    (await rig.json('sessions', ...flags)).sessions.map(({ session_id }) => session_id);

  expect((await status('last', inside)).stdout).toContain('ab-here');
  expect((await status('last', rig.root)).stdout).toContain('ab-there');
  expect((await status('AB-T')).stdout).toContain('ab-there');
  expect(await status('ab')).toMatchObject({ code: 2, stderr: expect.stringContaining('ab-here, ab-there') });
  expect(await status('zz')).toMatchObject({ code: 2, stderr: expect.stringContaining('"zz"') });
  expect(await listed()).toEqual(['ab-there', 'ab-here']);
  expect(await listed('--project', '.')).toEqual(['ab-here']);
  expect(await listed('--model', 'mine')).toEqual(['ab-there']);
  expect(await listed('--state', 'stop')).toEqual([]);
});

test('reports fit the terminal, and keep the session and its state to the last', async () => {
  const rig = await startRig(done());
  await rig.open();
  await record(rig, { project: `/${'long-name-'.repeat(10)}` });

  for (const width of [200, 80, 40]) {
    for (const command of ['status', 'sessions']) {
      const { stdout } = await rig.blackbox([command], { env: { COLUMNS: String(width) } });
      for (const line of stdout.split('\n')) expect(line.length, line).toBeLessThanOrEqual(width);
      expect(stdout).toContain('session-one');
      expect(stdout).toMatch(/healthy/i);
      if (width >= 80) expect(stdout).toContain('101,000');
    }
  }
});

test('control characters in a recorded name never reach the terminal', async () => {
  const rig = await startRig(done());
  const hostile = 'x\u001b[2J\u009b1m\r\n\u202ey';
  await rig.open();
  await record(rig, { model: hostile, project: `/${hostile}` });

  for (const args of [['status'], ['sessions'], ['status', '--json'], ['sessions', '--json']]) {
    const { stdout } = await rig.blackbox(args);
    expect(stdout).toContain('session-one');
    expect(stdout.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
    expect(stdout.trimEnd().split('\n')).toHaveLength(args.join() === 'sessions' ? 2 : 1);
  }
});

test('a configured price reaches reports and metrics, and outlasts a bad edit of the file', async () => {
  const rig = await startRig(done(), { config: '[prices.mine]\ninput = 2\ncached_input = 1\noutput = 10' });
  await rig.open();
  await record(rig, { model: 'mine' });

  rig.configure('[prices.mine]\ninput = "dear"');
  const state = async () =>
    (
      await fetch(`${rig.apiUrl}/api/recorder`, { headers: { authorization: `Bearer ${rig.token()}` } })
    ).text();
  await expect.poll(state).toContain('prices.mine.input');
  await record(rig, { model: 'mine' }, { model: 'unheard-of' });

  expect((await rig.json('status')).totals).toMatchObject({ cost_usd: 0.24, unpriced_turns: 1 });
  expect(await rig.metrics()).toContain('codex_blackbox_cost_usd_total{model="mine"} 0.24');
  expect(await rig.blackbox(UP)).toMatchObject({ code: 2, stderr: expect.stringContaining('"dear"') });
});
