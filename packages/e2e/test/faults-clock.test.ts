import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { refuses, runs, says } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import { expect, test } from 'vitest';
import { getJson } from './fixtures/api.ts';
import { HOUR_MS, movableClock } from './fixtures/clock.ts';
import { expectEnd, toolHasStarted, UNSANDBOXED, WITH_RECEIPT } from './fixtures/processes.ts';
import { hold, logOf, sendTurn, UP } from './fixtures/recorder.ts';
import { type Rig, startRig } from './fixtures/rig.ts';

const opened = (rig: Rig) => ({ env: { BLACKBOX_UPSTREAM: rig.simulator.url } });
const noticed = (rig: Rig, way: string) => expect.poll(() => logOf(rig)).toContain(`The clock went ${way}`);

test('a sleep in the middle of a turn, longer than every limit, is no stall and no timeout', async () => {
  const reply = hold();
  const rig = await startRig(story([says('Done.', { holdUntil: reply.until })]));
  const clock = movableClock(rig);
  await clock.blackbox(UP);
  const limits = ['--timeout', '12s', '--stall-timeout', '10s'];
  const running = clock.blackbox(['run', ...WITH_RECEIPT, ...limits, ...UNSANDBOXED]);
  await expect.poll(() => rig.turns()[0]?.response_id).toBeTypeOf('string');

  const wake = await clock.fallAsleep(12_000, 8 * HOUR_MS);
  // A status bar asks at the very moment of waking, and may be quicker than the recorder.
  const asked = clock.status();
  setTimeout(wake, 700);

  expect(await asked).toMatchObject({ state: 'healthy', phase: 'streaming', findings: [] });
  reply.release();
  expect(expectEnd(rig, await running, 0, 'completed', null).findings).toEqual([]);
  expect(rig.turns()).toMatchObject([{ status: 'completed' }]);
});

test('a tool that runs while the clock goes forward and back is not waited for, and later findings count', async () => {
  const waits = runs('touch started; until [ -e go ]; do sleep 0.1; done');
  const rig = await startRig(story([waits, refuses(400, { message: 'No.', type: 'invalid_request_error' })]));
  const clock = movableClock(rig);
  const running = clock.blackbox(['run', ...WITH_RECEIPT, ...UNSANDBOXED]);
  await toolHasStarted(rig);
  await expect.poll(() => rig.turns()[0]?.status).toBe('completed');

  for (const hours of [8, -10]) {
    clock.move(hours * HOUR_MS);
    const decision = await clock.status();
    expect(decision).toMatchObject({ state: 'healthy', phase: 'running_tool', findings: [] });
    expect(decision.phase_seconds).toBeGreaterThan(0);
    expect(decision.phase_seconds).toBeLessThan(600);
    expect((await getJson(rig, '/api/now')).live).toMatchObject([{ state: 'healthy' }]);
  }
  writeFileSync(join(rig.project, 'go'), '');

  const receipt = expectEnd(rig, await running, 1, 'failed', 'request_rejected');
  expect(receipt.findings).toHaveLength(1);
  expect(receipt.timings.first_request_ms).toBeGreaterThan(0);
});

test('a recorder that sleeps for longer than its idle time does not leave for that', async () => {
  const rig = await startRig(story([says('Done.')]));
  const clock = movableClock(rig);
  await clock.blackbox(['open', '--print']);
  rig.configure('[thresholds]\nrecorder_idle = "5s"\n');

  (await clock.fallAsleep(5000, HOUR_MS))();

  // It does leave, but only when it has been idle for that long while awake.
  await expect.poll(() => logOf(rig)).toContain('Stopping: idle');
  const timeOf = (words: string) => Date.parse(new RegExp(`(\\S+) ${words}`).exec(logOf(rig))[1]);
  expect(timeOf('Stopping') - timeOf('The clock went forward')).toBeGreaterThan(1500);
});

test("a clock that is wrongly a year ahead prunes nothing, and the day's budget holds once it is right", async () => {
  const rig = await startRig(story([says('Done.')]), { config: '[thresholds]\nsession_idle = "1s"\n' });
  const clock = movableClock(rig);
  await clock.blackbox(UP, opened(rig));
  await sendTurn(rig);
  await expect.poll(() => rig.stored('events').map(({ type }) => type)).toContain('session_end');

  clock.move(365 * 24 * HOUR_MS);
  await noticed(rig, 'forward');
  const config = 'retention = "30d"\n[guard.day]\nmax_turns = 2\n';
  rig.configure(config);
  // The recorder stores new settings in the tick that applies them.
  await expect.poll(() => rig.stored('settings').some(({ guard }) => guard)).toBe(true);
  expect(rig.turns()).toHaveLength(1);

  clock.move(-365 * 24 * HOUR_MS);
  await noticed(rig, 'back');
  expect(await sendTurn(rig)).toContain('response.completed');
  expect(await sendTurn(rig)).not.toContain('response.completed');
  expect(logOf(rig)).not.toContain('Pruning');
});
