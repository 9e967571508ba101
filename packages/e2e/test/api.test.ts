import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { get as httpGet } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { openDatabase } from '@blackbox/core/store/database';
import { appendEvent } from '@blackbox/core/store/events';
import { cutsStream, runs, says } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { follow, get, getJson, newCode, signIn } from './fixtures/api.ts';
import { answers, hold, killRecorder, sendTurn } from './fixtures/recorder.ts';
import { startRig } from './fixtures/rig.ts';

const READ_ROUTES = ['/api/now', '/api/sessions/last', '/api/overview', '/api/events'];

async function openRig(steps = [says('Yes.')], options = {}) {
  const rig = await startRig(story(steps), options);
  await rig.open();
  return rig;
}

describe('signing in', () => {
  test('the page is public, holds no records, and may load nothing from elsewhere', async () => {
    const rig = await startRig(story([says('Yes.')]));
    expect((await rig.open()).stdout).toContain(`Dashboard   ${rig.apiUrl}`);
    await sendTurn(rig);

    for (const path of ['/', '/overview', '/sessions/session-one']) {
      const response = await fetch(rig.apiUrl + path);
      expect(response.headers.get('content-security-policy')).toMatch(
        /^default-src 'none'; script-src 'self';/,
      );
      expect(await response.text()).toMatch(/^<!doctype html>(?!.*session-one)/s);
    }
    for (const path of [...READ_ROUTES, '/recorder.js']) {
      expect((await fetch(rig.apiUrl + path)).status, path).toBe(401);
    }
  });

  test('a code works once, for a token that only reads and that outlives the recorder', async () => {
    const rig = await openRig();
    await sendTurn(rig);
    const code = await newCode(rig);

    const { token } = await (await signIn(rig, code)).json();

    for (const refused of [code, '', null, rig.token()])
      expect((await signIn(rig, refused)).status).toBe(401);
    await killRecorder(rig);
    await rig.open();
    for (const path of READ_ROUTES) expect((await get(rig, path, token)).status, path).toBe(200);
    for (const route of ['POST /api/sign-in-codes', 'DELETE /api/recorder', 'PUT /api/runs/one']) {
      const [method, path] = route.split(' ');
      expect((await get(rig, path, token, { method })).status, route).toBe(403);
    }
  });

  test('`open` starts the recorder and signs a browser in, with the code in neither its arguments nor the output', async () => {
    const rig = await startRig(story([]));
    const [browser, visit] = [join(rig.root, 'browser.mjs'), join(rig.root, 'visit.json')];
    const script = `
      import { writeFileSync } from 'node:fs';
      const { headers } = await fetch(process.argv[2], { redirect: 'manual' });
      writeFileSync(${JSON.stringify(visit)}, JSON.stringify([process.argv[2], headers.get('location')]));`;
    writeFileSync(browser, script);

    const opened = await rig.blackbox(['open'], { env: { BROWSER: `node ${browser} %s:lynx` } });

    const [argument, location] = await vi.waitFor(() => JSON.parse(readFileSync(visit, 'utf8')), 10_000);
    const [page, code] = location.split('#code=');
    expect([opened.code, page]).toEqual([0, `${rig.apiUrl}/`]);
    expect(argument + opened.stdout + opened.stderr).not.toContain(code);
    expect((await signIn(rig, code)).status).toBe(200);
  });

  test('with no browser and no terminal, `open` prints no URL and says how to get one', async () => {
    const rig = await startRig(story([]));

    const opened = await rig.blackbox(['open'], { env: { BROWSER: join(rig.root, 'missing') } });

    expect(opened).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('open --print') });
  });
});

describe('the views', () => {
  test("a real run's session is its postmortem in every format, and the Overview agrees with `usage`", async () => {
    const rig = await startRig(story([runs('ls'), cutsStream('end'), says('Done.')]));
    await rig.exec();
    const report = await rig.json('postmortem');
    const path = `/api/sessions/${report.session_id}`;

    expect(await getJson(rig, path)).toEqual(report);
    const markdown = await rig.blackbox(['postmortem', '--format', 'markdown']);
    expect(await (await get(rig, `${path}?format=markdown`)).text()).toBe(markdown.stdout);
    expect(await getJson(rig, '/api/now')).toMatchObject({
      live: [],
      recent: (await rig.json('sessions')).sessions,
    });

    const overview = await getJson(rig, '/api/overview?since=1h');
    expect(overview.totals).toEqual(report.totals);
    expect(overview.usage.project).toEqual((await rig.json('usage', '--by', 'project')).rows);
    expect(overview.counts).toMatchObject({
      status: [
        { key: 'completed', count: 2 },
        { key: 'failed', count: 1 },
      ],
      cause: [{ key: 'stream_cut', count: 1 }],
      verdict: [{ key: 'completed', count: 1 }],
      tool: [{ key: 'exec_command', count: 1 }],
    });
    const verdictsOf = async (filter) => (await getJson(rig, `/api/overview?${filter}`)).counts.verdict;
    expect(await verdictsOf(`project=${rig.project}&model=${overview.choices.models[0]}`)).toHaveLength(1);
    expect(await verdictsOf('project=/elsewhere')).toEqual([]);
    expect(await verdictsOf('model=another')).toEqual([]);
  });

  test('Now puts a blocked session above a newer healthy one, with its budget, and the Overview counts the block', async () => {
    const rig = await openRig([says('Yes.')], { config: '[guard.session]\nmax_turns = 2\n' });
    for (const session of ['spent', 'spent', 'spent', 'fresh']) await sendTurn(rig, { session });

    await expect
      .poll(async () => (await getJson(rig, '/api/now')).live)
      .toMatchObject([
        {
          session_id: 'spent',
          state: 'blocked',
          findings: [{ cause: 'budget_exceeded' }],
          budget: [{ left: 0 }],
        },
        { session_id: 'fresh', state: 'healthy', budget: [{ rule: 'session.max_turns', left: 1 }] },
      ]);
    expect((await getJson(rig, '/api/overview')).counts).toMatchObject({
      rule: [{ key: 'session.max_turns', count: 1 }],
      status: [
        { key: 'completed', count: 3 },
        { key: 'blocked', count: 1 },
      ],
    });
  });

  test('`down` leaves the database whole in one file, though the dashboard has just read it', async () => {
    const rig = await openRig();
    await sendTurn(rig);
    expect((await get(rig, '/api/overview')).status).toBe(200);

    await rig.blackbox(['down']);

    expect(readdirSync(rig.home).filter((name) => name.startsWith('blackbox.db'))).toEqual(['blackbox.db']);
  });

  test('a bad parameter is named with its value, and the next question is answered', async () => {
    const rig = await openRig();
    const refusals = [
      ['/api/sessions/nothing', 404, `No session's id starts with "nothing"`],
      ['/api/sessions/last', 404, 'No session has been recorded'],
      ['/api/sessions/last?format=pdf', 400, 'format is "pdf"'],
      ['/api/events?after=-1', 400, 'after is "-1"'],
      ['/api/overview?since=soon', 400, 'since is "soon"'],
      ['/api/overview?timezone=Mars', 400, 'no time zone "Mars"'],
      ['/api/overview?model=a&model=b', 400, 'model is given more than once'],
    ];

    for (const [path, status, words] of refusals) {
      const response = await get(rig, path);
      expect([response.status, (await response.json()).error]).toEqual([
        status,
        expect.stringContaining(words),
      ]);
    }
    expect((await getJson(rig, '/api/overview')).totals.turns).toBe(0);
  });
});

describe('the event stream', () => {
  test('it starts at the present, tells of a turn in flight, and resumes from a cursor after a restart', async () => {
    const held = hold();
    const rig = await openRig([
      ({ threadId }) => says('Yes.', threadId === 'slow' ? { holdUntil: held.until } : {}),
    ]);
    await sendTurn(rig);
    await expect.poll(() => rig.stored('events').at(-1).type).toBe('context');
    const stream = await follow(rig);

    const reply = sendTurn(rig, { session: 'slow' });
    await expect.poll(() => stream.of('progress')).toContainEqual({ session_ids: ['slow'] });
    held.release();
    await reply;

    await expect.poll(() => stream.of('event').at(-1).type).toBe('context');
    const [{ cursor }] = stream.of('ready');
    expect(stream.of('event')).toMatchObject(rig.stored('events').slice(cursor));
    expect(stream.of('event')[0]).toMatchObject({ type: 'session_start', session_id: 'slow' });

    await killRecorder(rig);
    await rig.open();
    const resumed = [
      await follow(rig, `?after=${cursor}`),
      await follow(rig, '?after=0', { 'last-event-id': cursor }),
    ];
    for (const again of resumed) await expect.poll(() => again.of('event')).toEqual(stream.of('event'));
  });

  test('a reader that does not read holds nothing up, and misses nothing', async () => {
    const rig = await openRig();
    const database = openDatabase(join(rig.home, 'blackbox.db'));
    // More than a socket's buffers hold.
    const event = {
      at: 0,
      session_id: 'old',
      run_id: null,
      type: 'session_start',
      project: 'p'.repeat(4000),
    };
    database.write(() => Array.from({ length: 5000 }, () => appendEvent(database, event)));
    database.close();
    const headers = { authorization: `Bearer ${rig.token()}` };
    const [unread] = await once(httpGet(`${rig.apiUrl}/api/events?after=0`, { headers }), 'response');
    onTestFinished(() => void unread.destroy());

    expect(await sendTurn(rig)).toContain('Yes.');
    await expect.poll(async () => (await getJson(rig, '/api/now')).live[0]?.totals.turns).toBe(1);

    const ids: number[] = [];
    for await (const line of createInterface({ input: unread })) {
      if (line.startsWith('data: {"id"')) ids.push(JSON.parse(line.slice('data: '.length)).id);
      if (line.includes('"type":"context"')) break;
    }
    expect(ids).toEqual(rig.stored('events').map((_event, index) => index + 1));
  });

  test('an open stream keeps an idle recorder alive, until it closes', async () => {
    const options = { config: '[thresholds]\nrecorder_idle = "2s"\n' };
    const [watched, unwatched] = [await startRig(story([]), options), await startRig(story([]), options)];
    await newCode(watched);
    const stream = await follow(watched);
    await newCode(unwatched);

    await expect.poll(() => answers(unwatched.ports.api)).toBe(false);
    expect(await answers(watched.ports.api)).toBe(true);
    stream.close();
    await expect.poll(() => answers(watched.ports.api)).toBe(false);
  });
});
