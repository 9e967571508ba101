import { join } from 'node:path';
import { runs, says } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import { expect, test, vi } from 'vitest';
import { killRecorder, occupy } from './fixtures/recorder.ts';
import { startRig } from './fixtures/rig.ts';
import { ASK_TOUCH, DIRECT, has, outcomesOf, toldToModel, waitingFor, withRules } from './fixtures/rules.ts';

const KEY = `sk-proj-${'a1B2'.repeat(8)}`;
const DONE = says('Done.');

test.each([
  ['code mode', ['Do the task.']],
  ['direct tools', DIRECT],
])('with %s, an asked action runs only after approval', async (_tools, args) => {
  const rig = await startRig(story([runs(`touch first # \x1b[2J ${KEY}`), runs('touch second'), DONE]));
  const running = rig.exec(withRules(rig, ASK_TOUCH), args);

  const { action_id: id, run_id } = await waitingFor(rig, 'first');
  await expect.poll(() => rig.json('status')).toMatchObject({ state: 'careful', cause: 'action_waiting' });
  expect((await rig.blackbox(['watch', '--no-follow'])).stdout).toContain(
    `ask · rule touch · blackbox approve ${id}`,
  );
  expect((await rig.blackbox(['approve'])).stdout).toContain('  | touch first # \ufffd[2J REDACTED\n');
  expect((await rig.blackbox(['approve', id], { env: { BLACKBOX_RUN_ID: run_id } })).code).toBe(1);
  expect(running.output.stderr).toContain(`blackbox approve ${id}`);
  expect(has(rig, 'first')).toBe(false);

  expect((await rig.blackbox(['approve', id])).stdout).toContain('Approved.');
  await rig.blackbox(['reject', (await waitingFor(rig, 'second')).action_id]);

  expect((await running).code).toBe(0);
  expect([has(rig, 'first'), has(rig, 'second')]).toEqual([true, false]);
  expect(toldToModel(rig)).toContain('Rule touch: It makes a file. A person was asked, and said no');
  expect(toldToModel(rig)).not.toContain(id);
  expect(await outcomesOf(rig)).toEqual(['ask', 'approved', 'ask', 'rejected']);
  expect((await rig.blackbox(['approve', id])).stderr).toContain('is waiting');
});

test('no answer in time is a denial, and the model holds nothing to answer with', async () => {
  const rig = await startRig(
    story([runs('touch late'), runs('env; ps -eo args'), runs('cat ../blackbox/token'), DONE]),
  );

  await rig.exec(withRules(rig, `@timeout("200ms") ${ASK_TOUCH}`), DIRECT);

  expect(has(rig, 'late')).toBe(false);
  expect(await outcomesOf(rig)).toEqual(['ask', 'expired', 'allow', 'deny']);
  expect(toldToModel(rig)).toContain('BLACKBOX_RUN_ID=');
  expect(toldToModel(rig)).not.toContain(rig.token());
});

test('an ask is withdrawn when its run is stopped', async () => {
  const rig = await startRig(story([runs('touch never')]));
  const running = rig.exec(withRules(rig, ASK_TOUCH), DIRECT);
  await waitingFor(rig, 'never');

  running.child.kill('SIGTERM');
  await running;

  expect(await outcomesOf(rig)).toEqual(['ask', 'withdrawn']);
  expect((await rig.json('approve')).waiting).toEqual([]);
  expect(has(rig, 'never')).toBe(false);
});

test('rules, their limits and a waiting action come back after the recorder is killed', async () => {
  const rig = await startRig(story([runs('mkdir one'), runs('touch asked'), runs('mkdir two'), DONE]));
  const once =
    '@outcome("rate-limit") @limit("1") @window("1h") forbid (principal, action, resource == Program::"mkdir");';
  const running = rig.exec(withRules(rig, `${ASK_TOUCH}\n${once}`), DIRECT);
  await waitingFor(rig, 'asked');

  process.kill(await rig.recorderPid(), 'SIGKILL');
  await expect.poll(() => outcomesOf(rig)).toEqual(['allow', 'ask', 'withdrawn', 'ask']);
  expect(has(rig, 'asked')).toBe(false);
  await rig.blackbox(['approve', (await waitingFor(rig, 'asked')).action_id]);

  expect((await running).code).toBe(0);
  expect(['one', 'asked', 'two'].map((path) => has(rig, path))).toEqual([true, true, false]);
  expect((await rig.json('audit', 'verify')).intact).toBe(true);
});

test('with the recorder dead and another server on its port, nothing slips through', async () => {
  const rig = await startRig(story([runs('touch slipped'), DONE]));
  const running = rig.exec(withRules(rig, ASK_TOUCH), DIRECT);
  await waitingFor(rig, 'slipped');

  // Stopped, the supervisor cannot start another recorder.
  running.child.kill('SIGSTOP');
  try {
    await killRecorder(rig);
    const allowsAll = (_request, response) => response.end('{"runs":true}');
    const requests = await vi.waitFor(() => occupy(rig.ports.api, allowsAll), { timeout: 30_000 });
    const sessions = join(rig.codexHome, 'sessions');
    await expect
      .poll(async () => (await rig.start('grep', ['-r', 'The recorder does not answer', sessions])).code, {
        timeout: 60_000,
        interval: 500,
      })
      .toBe(0);

    expect(has(rig, 'slipped')).toBe(false);
    expect(new Set(requests.map(({ method }) => method))).toEqual(new Set(['GET']));
  } finally {
    running.child.kill('SIGCONT');
  }
});
