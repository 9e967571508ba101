import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Fact } from '@blackbox/core/model/fact';
import { newTurn } from '@blackbox/core/model/turn';
import { usageOf } from '@blackbox/core/model/usage';
import { openDatabase } from '@blackbox/core/store/database';
import { cutsStream, runs, says, spawnsAgent, waitsForAgent } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import { expect, test } from 'vitest';
import { seedHome, storeSession } from '../bench/lib/seed.ts';
import { describeInBrowser, expectText, figure, openDashboard, panel, turnRows } from './fixtures/browser.ts';
import { startRig } from './fixtures/rig.ts';

const count = (number) => number.toLocaleString('en-US');
const parameter = (page, name) => new URL(page.url()).searchParams.get(name);
const timelineOf = (page) => page.getByRole('slider', { name: 'Timeline' });
const detailOf = (page) => page.getByRole('complementary', { name: 'Turn detail' });

/** One thread, with a turn of 6 seconds every 10. Enough later sessions follow it that it has long ended. */
async function openSeeded(turns, path = '', options = {}) {
  const rig = await startRig(story([]));
  const later = Math.ceil(200 / turns);
  seedHome(rig.home, later + 1, turns);
  return openDashboard(rig, `/sessions/session-${later}${path}`, options);
}

describeInBrowser("the dashboard's view of a session", () => {
  test('its figures, turns, findings and files equal those of `postmortem`', async () => {
    const steps = [
      runs('git status'),
      cutsStream('reset'),
      spawnsAgent('tests'),
      waitsForAgent(),
      says('Done.'),
    ];
    const rig = await startRig(story(steps));
    await rig.exec([], ['-m', 'gpt-6-sol', 'Do the task.']);
    const report = await rig.json('postmortem');
    const { totals } = report;
    const turns = report.turns.filter(({ purpose }) => purpose !== 'prewarm');

    const page = await openDashboard(rig, '/sessions/last');

    const stats = page.locator('.stats');
    await expectText(figure(stats, 'Tokens').first()).toBe(count(totals.total_tokens));
    await expectText(figure(stats, 'Turns')).toBe(`${totals.turns} 1 without usage`);
    await expectText(figure(stats, 'Cost')).toBe(`$${totals.cost_usd.toFixed(3)} at API prices`);
    await expectText(figure(stats, 'Context').first()).toBe(
      `${Math.round(report.decision.context.ratio * 100)}%`,
    );
    const kinds = {
      'Cached input': totals.cached_input_tokens,
      'Uncached input': totals.uncached_input_tokens,
      Reasoning: totals.reasoning_output_tokens,
      'Visible output': totals.output_tokens - totals.reasoning_output_tokens,
    };
    for (const [kind, tokens] of Object.entries(kinds))
      await expectText(figure(panel(page, 'Where it went'), kind).locator('b')).toBe(count(tokens));

    const rows = (await turnRows(page).allInnerTexts()).map((row) => row.split('\t').slice(3, 7));
    expect(rows).toEqual(
      turns.map(({ purpose, usage }) => [
        purpose,
        ...['input_tokens', 'cached_input_tokens', 'output_tokens'].map((kind) =>
          usage ? count(usage[kind]) : '-',
        ),
      ]),
    );
    await expectText(page.getByRole('list', { name: 'Threads' })).toBe('main agent 1');
    await expectText(page.getByRole('list', { name: 'Key' })).toMatch(
      /^Tool Waiting Streaming.* Failed Retry$/,
    );
    expect(await panel(page, 'Findings').locator('h3 code').allInnerTexts()).toEqual(
      report.findings.map(({ cause }) => cause),
    );

    await page.getByRole('button', { name: 'stream_cut, careful' }).click();
    await expectText(detailOf(page)).toMatch(/^Turn 2 Failed .* Cause stream_cut/);
    await page.getByRole('button', { name: 'Failed 1' }).click();
    await expectText(turnRows(page)).toMatch(/^2 .* failed \(stream_cut/);
    expect(await turnRows(page).count()).toBe(1);

    await page.getByRole('button', { name: 'Copy postmortem' }).click();
    await page.getByRole('button', { name: 'Copied' }).waitFor();
    expect(await page.evaluate('navigator.clipboard.readText()')).toBe(
      (await rig.blackbox(['postmortem', '--format', 'markdown'])).stdout,
    );
    for (const format of ['HTML', 'JSON']) {
      await panel(page, 'Postmortem').getByRole('button', { name: format }).click();
      const [download] = await Promise.all([
        page.waitForEvent('download'),
        panel(page, 'Postmortem').getByRole('button', { name: 'Download' }).click(),
      ]);
      const printed = await rig.blackbox(['postmortem', '--format', format.toLowerCase()]);
      expect(download.suggestedFilename()).toBe(`postmortem-${report.session_id}.${format.toLowerCase()}`);
      expect(readFileSync(await download.path(), 'utf8')).toBe(printed.stdout);
    }
  });

  test('the keyboard alone chooses turns, zooms and pans, and the address keeps the place', async () => {
    const page = await openSeeded(100);
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await page.getByRole('button', { name: 'Fit' }).focus();

    await press('Tab', 'ArrowRight', 'ArrowRight', 'ArrowRight');
    await expectText(detailOf(page)).toMatch(/^Turn 3 Completed .* npm test exit 0/);
    await press('Home', '+', '+');
    await expect.poll(() => parameter(page, 'zoom')).toBe('0-249875');
    await press('d');
    await expect.poll(() => parameter(page, 'zoom')).toBe('49975-299850');
    await press('End');
    await expect.poll(() => parameter(page, 'zoom')).toBe('749625-999500');

    await page.reload();
    await expectText(detailOf(page)).toMatch(/^Turn 100 /);
    await expectText(panel(page, 'Timeline')).toMatch(/^Timeline 4 min of 17 min/);
    await timelineOf(page).focus();
    await press('0', 'Escape');
    await expect.poll(() => new URL(page.url()).search).toBe('');
    expect(await detailOf(page).count()).toBe(0);
  });

  test('the pointer reads a bar, drags the view, zooms it and chooses the turn that is drawn there', async () => {
    const page = await openSeeded(100, '?zoom=200000-300000');
    const { x, y, width } = await timelineOf(page).boundingBox();
    const alphaAt = (part) =>
      timelineOf(page).evaluate(
        (canvas, at) => canvas.getContext('2d').getImageData(canvas.width * at, 20, 1, 1).data[3],
        part,
      );
    expect([await alphaAt(0.53), await alphaAt(0.595)]).toEqual([255, 0]);

    await page.mouse.move(x + width * 0.58, y + 25);
    await expectText(page.locator('.tooltip')).toBe('sed 4 s Called by turn 26');
    await page.mouse.down();
    await page.mouse.move(x + width * 0.38, y + 25, { steps: 4 });
    await page.mouse.up();
    await expect.poll(() => parameter(page, 'zoom')).toMatch(/^2(199|200)\d\d-3(199|200)\d\d$/);
    expect(await detailOf(page).count()).toBe(0);

    await page.keyboard.down('Control');
    await page.mouse.wheel(0, -160);
    await page.keyboard.up('Control');
    await expectText(panel(page, 'Timeline')).toMatch(/^Timeline 50 s of/);
    await page.mouse.click(x + width * 0.28, y + 25);
    await expectText(detailOf(page)).toMatch(/^Turn 26 /);
  });

  test('the table of a long session holds few rows at once, and reaches its last', async () => {
    const page = await openSeeded(2000, '?turn=1500');

    const selected = turnRows(page).and(page.locator('[aria-selected=true]'));
    await expectText(selected).toMatch(/^1,500 /);
    expect(await turnRows(page).count()).toBeLessThan(50);
    await page.getByRole('grid', { name: 'Turns' }).press('End');
    await expectText(selected).toMatch(/^2,000 /);
    await page.keyboard.press('ArrowUp');
    await expectText(detailOf(page)).toMatch(/^Turn 1,999 /);
  });

  test('an imported session shows its turns whole, since its file does not say when a reply began', async () => {
    const rig = await startRig(story([runs('git status'), says('Done.')]));
    await rig.codex(['exec', '--sandbox', 'workspace-write', 'Do the task.']);
    await rig.blackbox(['import']);

    const page = await openDashboard(rig, '/sessions/last?turn=1');

    await expectText(figure(page.locator('.stats'), 'Tokens').first()).toBe(
      count(rig.simulator.served.total_tokens),
    );
    await expectText(turnRows(page)).toMatch(/^1 .* called git status 2 .* replied$/);
    await expectText(page.getByRole('list', { name: 'Key' })).toBe('Tool Imported turn');
    await expectText(detailOf(page)).toMatch(/git status exit 0.* read from Codex's session file/);
    await expectText(page.getByRole('main')).not.toMatch(/NaN|undefined|null|First event/);
  });

  test('turns with no timings at all show their tokens, and no time that was never measured', async () => {
    const rig = await startRig(story([]));
    seedHome(rig.home, 0, 0);
    const facts = [1, 2, 3].flatMap((id): Fact[] => {
      const at = Date.UTC(2026, 0, 1) + id * 60_000;
      const usage = usageOf({ input: id * 10_000, output: 500 });
      const turn = newTurn({
        id,
        session_id: 'old',
        thread_id: 'old',
        started_at: at,
        status: 'completed',
        usage,
      });
      return [
        { type: 'turn_started', at, turn },
        { type: 'turn_ended', at, turn },
      ];
    });
    const database = openDatabase(join(rig.home, 'blackbox.db'));
    storeSession(database, 'old', facts, true);
    database.close();

    const page = await openDashboard(rig, '/sessions/old?turn=2');

    await expectText(turnRows(page).nth(1)).toBe('2 1:00 main user 20,000 0 500 - -');
    await expectText(page.getByRole('list', { name: 'Key' })).toBe('Imported turn');
    await expectText(panel(page, 'Where it went')).toContain('These turns were not timed.');
    await expectText(panel(page, 'Timeline')).toContain('Context, in tokens');

    await expectText(page.getByRole('main')).not.toMatch(/NaN|undefined|null|\b0 ms/);
  });

  test('an address that names no session says so, and one with a bad turn or zoom shows the whole', async () => {
    const page = await openSeeded(5, '?turn=99&zoom=soon');
    await expect.poll(() => turnRows(page).count()).toBe(5);
    expect(await detailOf(page).count()).toBe(0);

    await page.goto('/sessions/nowhere');

    await expectText(page.getByRole('main')).toMatch(/^This view cannot be shown .*nowhere/);
  });

  test('both views fit a narrow window, and the theme follows the system until it is chosen', async () => {
    const page = await openSeeded(30, '?turn=2', {
      viewport: { width: 360, height: 700 },
      colorScheme: 'dark',
    });
    const pageWidth = () => page.evaluate('document.documentElement.scrollWidth');
    const brightness = () =>
      page.evaluate('Number(getComputedStyle(document.body).backgroundColor.match(/\\d+/))');
    await detailOf(page).waitFor();
    expect(await pageWidth()).toBe(360);
    expect(await brightness()).toBeLessThan(50);

    await page.getByRole('button', { name: 'Use the light theme' }).click();
    await page.goto('/');

    await panel(page, 'Recent sessions').waitFor();
    expect(await pageWidth()).toBe(360);
    expect(await brightness()).toBeGreaterThan(200);
  });
});
