import { createServer } from 'node:http';
import { calls, fails, runs, says } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import { expect, test } from 'vitest';
import {
  describeInBrowser,
  expectText,
  figure,
  newPage,
  openDashboard,
  panel,
  signInUrl,
  turnRows,
} from './fixtures/browser.ts';
import { hold, killRecorder, sendTurn } from './fixtures/recorder.ts';
import { startRig } from './fixtures/rig.ts';
import { listen } from './fixtures/wire.ts';

describeInBrowser('the dashboard, as things happen', () => {
  test('a real Codex run appears and advances to its verdict with no reload', async () => {
    const [first, second] = [hold(), hold()];
    const quota = [
      { usedPercent: 37, windowMinutes: 300, resetAt: Math.round(Date.now() / 1000) + 3 * 3600 },
    ];
    const rig = await startRig(
      story([
        runs('git status', { holdUntil: first.until, quota }),
        says('Done.', { holdUntil: second.until }),
      ]),
      { login: 'chatgpt' },
    );
    const now = await openDashboard(rig);
    await expectText(now.getByRole('main')).toMatch(/Nothing is recorded yet.*blackbox run codex/);
    await now.evaluate('window.neverReloaded = true');

    const running = rig.exec(['--max-tokens', '100k'], ['-m', 'gpt-5.5', 'Do the task.']);

    const card = now.getByRole('article', { name: 'project' });
    await expectText(card).toMatch(/^project Healthy gpt-5\.5 Streaming/);
    const session = await now.context().newPage();
    await session.goto(await card.getByRole('link').getAttribute('href'));
    await expectText(turnRows(session)).toMatch(/^1 .* in flight$/);

    first.release();
    await expectText(figure(card, 'Tokens')).toBe('9.08k 1 turn');
    await expectText(figure(card, 'Context')).toBe('4% 9.08k of 258k');
    await expectText(figure(card, 'Budget left')).toBe('90.9k tokens run.max_tokens');
    await expectText(panel(now, 'Quota')).toMatch(/37% of the 5h window of codex resets in 3 h/);
    await expectText(turnRows(session)).toMatch(/^1 .* called git status 2 .* in flight$/);

    second.release();
    expect((await running).code).toBe(0);
    await expectText(panel(now, 'Recent sessions').locator('tbody')).toMatch(
      /^project Completed gpt-5\.5 2 18,485 \$/,
    );
    await expectText(session.getByRole('main')).toMatch(/^project Completed/);
    expect(await card.count()).toBe(0);
    expect(await now.evaluate('window.neverReloaded')).toBe(true);
  });

  test('a stalled turn turns Careful while still in flight, and its clock runs', async () => {
    const goesQuiet = says('Half', { deltas: 3, ending: { type: 'stalled', at: 'mid_stream' } });
    const rig = await startRig(story([goesQuiet]), { config: '[thresholds]\nstall_warning = "2s"\n' });
    await rig.open();
    const page = await openDashboard(rig);

    rig.exec();

    const card = page.getByRole('article', { name: 'project' });
    await expectText(card).toMatch(
      /^project Careful .* stream_stalled A turn has made no progress .* Next \w/,
    );
    expect(rig.turns().map(({ status }) => status)).toEqual(['in_flight']);
    expect((await rig.json('status')).state).toBe('careful');

    // With no further answer from the recorder, only the page's own clock can move.
    await page.route('/api/now', () => {});
    const clock = card.getByRole('timer');
    await expectText(clock).toMatch(/^Streaming, silent for 0:\d\d$/);
    const seconds = async () => Number((await clock.innerText()).slice(-2));
    const before = await seconds();
    await expect.poll(seconds).toBeGreaterThan(before + 1);
  });

  test('what needs attention stands above a later, healthy session', async () => {
    const rig = await startRig(({ threadId }) =>
      threadId === 'troubled' ? fails('context_length_exceeded', 'Too long.') : says('Yes.'),
    );
    await rig.open();
    const page = await openDashboard(rig);

    await sendTurn(rig, { session: 'troubled', project: '/projects/first' });
    await sendTurn(rig, { session: 'fine', project: '/projects/second' });

    await expectText(page.getByRole('article')).toMatch(
      /^first Stop .* context_exceeded .* Next .* second Healthy/,
    );
    await expect.poll(() => page.title()).toBe('(1) Now · Codex Blackbox');
  });

  test('it says when the recorder is gone, and catches up by itself after a restart', async () => {
    const rig = await startRig(story([says('Yes.')]));
    await rig.open();
    await sendTurn(rig);
    const page = await openDashboard(rig, '/sessions/session-one');
    await expect.poll(() => turnRows(page).count()).toBe(1);
    await page.evaluate('window.neverReloaded = true');

    await killRecorder(rig);
    await expectText(page.getByRole('alert')).toMatch(/Cut off from the recorder.*blackbox up/);
    expect(await turnRows(page).count()).toBe(1);
    await rig.open();
    await sendTurn(rig);

    await expect.poll(() => turnRows(page).count()).toBe(2);
    await expectText(page.getByRole('status')).toBe('Live');
    expect(await page.getByRole('alert').count()).toBe(0);
    expect(await page.evaluate('window.neverReloaded')).toBe(true);
  });
});

describeInBrowser('who the dashboard lets in, and what it lets run', () => {
  test('without the token no view shows a session, and none is served', async () => {
    const rig = await startRig(story([says('Yes.')]));
    await rig.open();
    await sendTurn(rig, { model: 'private-model' });
    const page = await newPage(rig);

    for (const path of ['/', '/sessions/session-one', '/overview']) {
      await page.goto(path);
      await expectText(page.getByRole('main')).toMatch(/^You are signed out.*blackbox open/);
    }
    for (const path of ['/api/now', '/api/sessions/session-one', '/api/events?after=0']) {
      const response = await page.goto(path);
      expect(response.status()).toBe(401);
      expect(await response.text()).not.toContain('private-model');
    }

    await page.goto(await signInUrl(rig));
    await expectText(page.getByRole('main')).toContain('private-model');
  });

  test("what an open page sends to a program that took the recorder's port opens nothing", async () => {
    const rig = await startRig(story([]));
    const page = await openDashboard(rig);
    const { challenge } = await (await fetch(`${rig.apiUrl}/api/challenge`)).json();
    const received: string[] = [];
    const newcomer = createServer(({ headers: { authorization } }, response) => {
      if (authorization) received.push(authorization);
      response.writeHead(authorization ? 503 : 200).end(JSON.stringify({ challenge }));
    });

    await killRecorder(rig);
    await listen(newcomer, rig.ports.api);
    await expect.poll(() => received.length).toBeGreaterThan(0);
    newcomer.close().closeAllConnections();
    await rig.open();

    await expectText(page.getByRole('status')).toBe('Live');
    for (const authorization of received)
      expect((await fetch(`${rig.apiUrl}/api/now`, { headers: { authorization } })).status).toBe(401);
  });

  test('a restart between a challenge and its request leaves the page signed in', async () => {
    const rig = await startRig(story([]));
    const page = await openDashboard(rig);
    await page.route('/api/challenge', (route) => route.fulfill({ json: { challenge: 'before' } }), {
      times: 1,
    });
    const refused = page.waitForResponse((response) => response.status() === 401);

    await page.reload();
    await refused;

    await expectText(page.getByRole('status')).toBe('Live');
  });

  test('the sign-in code leaves the address bar and the history, and works once', async () => {
    const rig = await startRig(story([]));
    const url = await signInUrl(rig);
    const page = await newPage(rig);

    await page.goto(url);

    await expectText(page.getByRole('status')).toBe('Live');
    expect(page.url()).toBe(`${rig.apiUrl}/`);
    expect(await page.evaluate('navigation.entries().map(({ url }) => url)')).toEqual([`${rig.apiUrl}/`]);
    expect(await page.evaluate('JSON.stringify(localStorage)')).not.toContain(rig.token());

    const latecomer = await newPage(rig);
    await latecomer.goto(url);
    await expectText(latecomer.getByRole('main')).toMatch(
      /^You are signed out That sign-in link has been used/,
    );
  });

  test('markup in a model name, a project, a tool name or an error stays text', async () => {
    const markup = (name) => `<img src=${name} onerror=alert(1)>`;
    const rig = await startRig(story([calls(markup('tool'), {}), fails('server_error', markup('error'))]));
    await rig.open();
    const turn = { model: markup('model'), project: `/projects/${markup('project')}` };
    await sendTurn(rig, turn);
    const page = await openDashboard(rig);
    const main = page.getByRole('main');
    const expectAsText = async (within, ...names) => {
      for (const name of names) await expectText(within).toContain(markup(name));
      expect(await main.locator('img').count()).toBe(0);
    };

    await expectAsText(main, 'model', 'project', 'tool');
    await sendTurn(rig, turn);
    await page.getByRole('article').click();
    await expectAsText(main, 'model', 'project', 'tool', 'error');
    await turnRows(page).first().click();
    await expectAsText(page.getByRole('complementary'), 'model', 'tool');
    await page.getByRole('button', { name: 'Next turn' }).click();
    await expectAsText(page.getByRole('complementary'), 'error');
    await page.getByRole('link', { name: 'Overview' }).click();
    await expectText(page.locator('h1')).toBe('Overview');
    await expectAsText(main, 'model', 'project');
  });

  test('the policy stops an inline script, and these tests would hear of it', async () => {
    const page = await openDashboard(await startRig(story([])));

    await page.evaluate(
      "document.body.append(Object.assign(document.createElement('script'), { text: 'ran = true' }))",
    );

    await expect.poll(() => page.mishaps).toEqual(['violated script-src-elem']);
    expect(await page.evaluate('window.ran')).toBeUndefined();
    page.mishaps.length = 0;
  });
});
