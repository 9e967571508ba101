import { chmodSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { says } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import { describe, expect, onTestFinished, test } from 'vitest';
import { answers, hold, logOf, occupy, otherVersion, sendTurn, UP } from './fixtures/recorder.ts';
import { freePort, type Rig, startRig } from './fixtures/rig.ts';

const done = () => story([says('Done.')]);
const SHORT_IDLE = '[thresholds]\nrecorder_idle = "2s"\n';
const NO_PORTS = { BLACKBOX_PROXY_PORT: undefined, BLACKBOX_API_PORT: undefined };

const startsIn = (rig: Rig) => logOf(rig).match(/records on port/g)?.length;
const savedPorts = (home: string) => JSON.parse(readFileSync(join(home, 'recorder.json'), 'utf8')).ports;
const versionOf = async (rig: Rig) => (await (await fetch(`${rig.apiUrl}/health`)).json()).version;

describe('starting and stopping', () => {
  test('several `up`s and `run`s at once start one recorder', async () => {
    const rig = await startRig(done());

    const results = await Promise.all([rig.blackbox(UP), rig.blackbox(UP), rig.exec(), rig.exec()]);

    for (const result of results) expect(result.code, result.stderr).toBe(0);
    expect(startsIn(rig)).toBe(1);
    expect((await rig.json('sessions')).sessions).toHaveLength(2);
  });

  test('`up` and `down` are safe to repeat, and `down` leaves the database whole in one file', async () => {
    const rig = await startRig(done());
    expect(await rig.blackbox(['down'])).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('No recorder'),
    });
    await rig.open();
    await sendTurn(rig);

    expect((await rig.blackbox(UP)).code).toBe(0);
    const stops = await Promise.all([rig.blackbox(['down']), rig.blackbox(['down'])]);

    expect(stops.map(({ code }) => code)).toEqual([0, 0]);
    expect(startsIn(rig)).toBe(1);
    expect(await answers(rig.ports.api)).toBe(false);
    expect(existsSync(join(rig.home, 'blackbox.db-wal'))).toBe(false);
    expect((await rig.json('status')).totals.turns).toBe(1);
  });

  test('`down` refuses while a run is live, and names it', async () => {
    const reply = hold();
    const rig = await startRig(story([says('Done.', { holdUntil: reply.until })]));
    const running = rig.exec();
    await expect.poll(() => rig.turns().length).toBe(1);

    const refusal = await rig.blackbox(['down']);
    reply.release();

    expect(refusal.code).toBe(1);
    expect(refusal.stderr).toMatch(new RegExp(`1 live run.*${rig.project}.*--force`, 's'));
    expect((await running).code).toBe(0);
  });

  test('`down --force` stops a busy recorder, whose open turn ends as unknown', async () => {
    const rig = await startRig(story([says('Done.', { holdUntil: hold().until })]));
    await rig.open();
    sendTurn(rig).catch(() => {});
    await expect.poll(() => rig.turns().length).toBe(1);
    expect((await rig.blackbox(['down'])).stderr).toContain('1 turn in flight');

    expect((await rig.blackbox(['down', '--force'])).code).toBe(0);

    expect(await answers(rig.ports.api)).toBe(false);
    expect(rig.turns()).toMatchObject([{ status: 'unknown', usage: null }]);
  });

  test('a recorder that `run` started leaves when idle, while one from `up` stays', async () => {
    const resident = await startRig(done(), { config: SHORT_IDLE });
    const passing = await startRig(done(), { config: SHORT_IDLE });
    await resident.blackbox(UP);
    await passing.blackbox(UP);
    await passing.blackbox(['down']);

    expect((await passing.exec()).code).toBe(0);

    await expect.poll(() => logOf(passing)).toContain('Stopping: idle');
    await expect.poll(() => answers(passing.ports.api)).toBe(false);
    expect(await answers(resident.ports.api)).toBe(true);
  });

  test('a recorder whose data folder is deleted lets go of its ports', async () => {
    const rig = await startRig(done());
    await rig.blackbox(UP);

    rmSync(rig.home, { recursive: true });

    await expect.poll(() => answers(rig.ports.api)).toBe(false);
    expect((await rig.blackbox(UP)).code).toBe(0);
  });
});

describe('a recorder of another version', () => {
  test('is kept while busy, then replaced by one that forwards the same open path', async () => {
    const reply = hold();
    const rig = await startRig(story([says('Done.', { holdUntil: reply.until })]));
    const older = await otherVersion(rig, '0.0.1');
    await older(UP, { env: { BLACKBOX_UPSTREAM: rig.simulator.url } });
    const turn = sendTurn(rig);
    await expect.poll(() => rig.turns().length).toBe(1);

    expect((await rig.blackbox(UP)).stderr).toContain('another version');
    expect(await versionOf(rig)).toBe('0.0.1');
    reply.release();
    await turn;
    const results = await Promise.all([rig.blackbox(UP), rig.blackbox(UP)]);

    for (const result of results) expect(result.code, result.stderr).toBe(0);
    expect(await versionOf(rig)).not.toBe('0.0.1');
    expect(startsIn(rig)).toBe(2);
    expect(await sendTurn(rig)).toContain('response.completed');
  });
});

describe('ports', () => {
  test('a taken port that the user did not set moves, is printed, and stays where it went', async () => {
    const rig = await startRig(done(), { env: NO_PORTS });
    // As an earlier recorder would have saved them, so that the test keeps off the machine's real defaults.
    mkdirSync(rig.home);
    writeFileSync(join(rig.home, 'recorder.json'), JSON.stringify({ ports: rig.ports }));
    await occupy(rig.ports.proxy);

    const first = await rig.blackbox(UP);
    const moved = savedPorts(rig.home).proxy;
    await rig.blackbox(['down']);
    const second = await rig.blackbox(UP);

    expect(first.stderr).toContain(`Port ${rig.ports.proxy} is taken, so the proxy has moved to ${moved}.`);
    expect(second.stdout).toContain(`127.0.0.1:${moved}`);
    expect(second.stderr).not.toContain('taken');
    expect((await rig.blackbox(['config', 'codex'])).stdout).toContain(`127.0.0.1:${moved}`);
  });

  test('a taken port that the user set fails, naming the setting and the holder', async () => {
    const rig = await startRig(done());
    await occupy(rig.ports.api);

    const { code, stderr } = await rig.blackbox(UP);

    expect(code).toBe(1);
    expect(stderr).toContain(`Port ${rig.ports.api}, set by BLACKBOX_API_PORT, is taken by`);
    expect(stderr).toContain(`(pid ${process.pid})`);
  });

  test('one port set for both is refused', async () => {
    const rig = await startRig(done());

    const { stderr } = await rig.blackbox(UP, { env: { BLACKBOX_API_PORT: String(rig.ports.proxy) } });

    expect(stderr).toContain(`BLACKBOX_PROXY_PORT and BLACKBOX_API_PORT are both ${rig.ports.proxy}`);
  });

  test("the environment's port beats the file's, and an idle recorder follows the change", async () => {
    const inFile = await freePort();
    const rig = await startRig(done(), { config: `api_port = ${inFile}` });

    await rig.blackbox(UP);
    expect([await answers(rig.ports.api), await answers(inFile)]).toEqual([true, false]);

    await rig.blackbox(UP, { env: { BLACKBOX_API_PORT: undefined } });
    expect([await answers(rig.ports.api), await answers(inFile)]).toEqual([false, true]);
  });

  test('two data folders that want the same ports never meet', async () => {
    const rig = await startRig(done());
    await rig.blackbox(UP);
    const home = join(rig.root, 'second');
    const env = { ...NO_PORTS, BLACKBOX_HOME: home };
    mkdirSync(home);
    writeFileSync(join(home, 'recorder.json'), JSON.stringify({ ports: rig.ports }));
    onTestFinished(async () => void (await rig.blackbox(['down', '--force'], { env })));

    expect((await rig.exec([], undefined, { env })).code).toBe(0);
    await rig.blackbox(['down'], { env });

    expect(savedPorts(home).api).not.toBe(rig.ports.api);
    expect((await rig.blackbox(['sessions'], { env })).stdout).toContain('completed');
    expect((await rig.json('sessions')).sessions).toEqual([]);
    expect(await answers(rig.ports.api)).toBe(true);
  });
});

describe('with no recorder to be had', () => {
  test('a headless run exits 125 before Codex starts', async () => {
    const rig = await startRig(done());
    await occupy(rig.ports.proxy);

    expect(await rig.exec()).toMatchObject({ code: 125, stderr: expect.stringContaining('cannot start') });
    expect(rig.simulator.calls).toEqual([]);
  });

  test('the TUI warns, and Codex answers as it does alone', async () => {
    const rig = await startRig(done());
    await occupy(rig.ports.proxy);

    const [alone, wrapped] = await Promise.all([rig.codex([]), rig.blackbox(['run', 'codex'])]);

    expect(wrapped.stderr).toContain('unrecorded');
    expect(wrapped.stderr).toContain(alone.stderr);
    expect(wrapped.code).toBe(alone.code);
  });

  test('BLACKBOX_DISABLE=1 starts Codex untouched, whatever the settings', async () => {
    const rig = await startRig(done(), { config: 'not toml', env: { BLACKBOX_DISABLE: '1' } });

    expect(await rig.exec()).toMatchObject({ code: 0, stdout: 'Done.\n' });
    expect(existsSync(join(rig.home, 'token'))).toBe(false);
  });

  test('a data folder that is a file, or that all users share, is refused and left as it is', async () => {
    const rig = await startRig(done());
    const [file, shared] = [join(rig.root, 'file'), join(rig.root, 'shared')];
    writeFileSync(file, '');
    mkdirSync(shared);
    chmodSync(shared, 0o1777);

    for (const home of [file, shared]) {
      const { stderr } = await rig.blackbox(UP, { env: { BLACKBOX_HOME: home } });
      expect(stderr).toContain(`Cannot use ${home} as the data folder`);
    }
    expect(statSync(shared).mode & 0o7777).toBe(0o1777);
  });
});
