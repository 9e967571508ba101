import { runs, says } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import { expect, test } from 'vitest';
import { describeInBrowser, expectText, openDashboard } from './fixtures/browser.ts';
import { startRig } from './fixtures/rig.ts';
import { ASK_TOUCH, DIRECT, has, waitingFor, withRules } from './fixtures/rules.ts';

describeInBrowser('the dashboard, when a rule asks', () => {
  test('shows the action as text, and its buttons answer, from either view', async () => {
    const rig = await startRig(
      story([runs('touch first # <b>bold</b> \u202e'), runs('touch second'), says('Done.')]),
    );
    const page = await openDashboard(rig);
    const card = page.getByRole('region', { name: /^Action / });
    const running = rig.exec(withRules(rig, ASK_TOUCH), DIRECT);

    await expectText(card).toMatch(/It makes a file.*touch first # <b>bold<\/b> \ufffd/);
    expect(has(rig, 'first')).toBe(false);
    await card.getByRole('button', { name: 'Approve' }).click();

    const { run_id, session_id, action_id } = await waitingFor(rig, 'second');
    const post = async (path: string, token?: string) =>
      (await fetch(rig.apiUrl + path, { method: 'POST', headers: { authorization: `Bearer ${token}` } }))
        .status;
    const viewer = await page.evaluate<string>('localStorage.getItem("blackbox.token")');
    expect(await post(`/api/actions/${action_id}/approve`)).toBe(401);
    expect(await post(`/api/runs/${run_id}/actions`, viewer)).toBe(403);

    await page.goto(`${rig.apiUrl}/sessions/${session_id}`);
    await expectText(card).toMatch(/touch second/);
    await card.getByRole('button', { name: 'Reject' }).click();

    expect((await running).code).toBe(0);
    expect([has(rig, 'first'), has(rig, 'second')]).toEqual([true, false]);
    await expect.poll(() => card.count()).toBe(0);
    expect((await rig.json('audit', '--outcome', 'approved')).entries).toMatchObject([
      { answered_by: 'dashboard' },
    ]);
  });
});
