import { says } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import { expect, test } from 'vitest';
import { describeInBrowser, expectText, figure, openDashboard, panel } from './fixtures/browser.ts';
import { storePast } from './fixtures/history.ts';
import { sendTurn } from './fixtures/recorder.ts';
import { startRig } from './fixtures/rig.ts';

const MARKUP = '<img src=x onerror=alert(1)>';

const turnsOf = (page) => expectText(figure(page.getByRole('main'), 'Turns'));
const queryOf = (page) => Object.fromEntries(new URL(page.url()).searchParams);

describeInBrowser("the dashboard's Overview", () => {
  test('it follows new turns, and its range and filters live in the address', async () => {
    const rig = await startRig(story([says('Yes.')]));
    storePast(rig, 'waiting', Array(30).fill({ purpose: 'poll' }));
    storePast(
      rig,
      'old',
      [{ started_at: Date.now() - 20 * 86_400_000, served_model: MARKUP }],
      '/projects/docs',
    );
    await rig.open();
    const page = await openDashboard(rig, '/overview');
    await turnsOf(page).toBe('30 in 1 session');
    await expectText(panel(page, 'Avoidable spend')).toMatch(/Polling drain 33k tokens · \$0\.300/);

    await sendTurn(rig);
    await turnsOf(page).toBe('31 in 2 sessions');
    await page.getByRole('button', { name: '30 days' }).click();
    await panel(page, 'By model').getByRole('link', { name: MARKUP }).click();
    await page.reload();

    await turnsOf(page).toBe('1 in 1 session');
    expect(queryOf(page)).toEqual({ since: '30d', model: MARKUP });
    await page.getByRole('combobox', { name: 'Project' }).selectOption('shop');
    await expectText(page.getByRole('main')).toContain('Nothing fits these filters');
  });

  test("the keyboard zooms in on a day of the browser's time zone, and Back zooms out", async () => {
    const rig = await startRig(story([]));
    const times = ['2025-03-01T14:59Z', '2025-03-01T15:00Z', '2025-03-02T14:59Z'];
    storePast(
      rig,
      'one',
      times.map((time) => ({ started_at: Date.parse(time) })),
    );
    const page = await openDashboard(rig, '/overview?since=2025-03-01&until=2025-03-09', {
      timezoneId: 'Asia/Tokyo',
    });
    await turnsOf(page).toMatch(/^3 /);

    const chart = page.getByRole('slider', { name: 'Tokens over time' });
    for (const day of ['March 1', 'March 2']) {
      await chart.press('ArrowRight');
      await expectText(panel(page, 'Tokens over time')).toContain(day);
    }
    await chart.press('Enter');

    await turnsOf(page).toMatch(/^2 /);
    await page.goBack();
    await turnsOf(page).toMatch(/^3 /);
    await page.getByLabel('Last day').fill('2025-03-01');
    await turnsOf(page).toMatch(/^1 /);
  });

  test('a bad range in the address is explained, and the controls lead out of it', async () => {
    const rig = await startRig(story([]));
    const page = await openDashboard(rig, '/overview?since=soon');
    await expectText(page.getByRole('main')).toContain('since is "soon"');

    await page.getByRole('button', { name: 'All', exact: true }).click();

    await expectText(page.getByRole('main')).toMatch(/Nothing is recorded in this range.*blackbox run codex/);
  });
});
