import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runs, says } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import { expect, test } from 'vitest';
import { doctorStatuses, holdPort } from './fixtures/machine.ts';
import { BLACKBOX, freePort, startRig } from './fixtures/rig.ts';
import {
  describeWithStack,
  docker,
  HOST_LABEL,
  prepareStackRig,
  queryPrometheus,
  startStackRig,
} from './fixtures/stack.ts';

const answer = () => story([says('Done.')]);
const COMPLETED = 'sum(codex_blackbox_requests_total{status="completed", purpose="user"})';

test.each([
  ['is not installed', (root: string) => ({ PATH: root })],
  ['is not running', (root: string) => ({ DOCKER_HOST: `unix://${root}/absent.sock` })],
])('where Docker %s, up says so in one line and the recorder serves', async (_state, envFor) => {
  const rig = await startRig(answer());

  const { code, stderr } = await rig.blackbox(['up'], { env: envFor(rig.root) });

  expect(code).toBe(0);
  expect(stderr).toMatch(
    /^blackbox: Docker is not \w+, so Prometheus and Grafana are left out.*\nblackbox: Ready.*\n$/,
  );
  expect(await rig.metrics()).toContain('codex_blackbox_');
});

test('run, status, up --no-stack and the down after it never call Docker', async () => {
  const rig = await startRig(answer());
  const calls = join(rig.root, 'calls');
  writeFileSync(calls, '');
  writeFileSync(join(rig.root, 'docker'), `#!/bin/sh\necho "$1" >> ${calls}\n`, { mode: 0o755 });
  const env = { PATH: `${rig.root}:${rig.env.PATH}`, DOCKER_HOST: `unix://${rig.root}/absent.sock` };

  for (const args of [['run', 'codex', 'exec', 'Go.'], ['status'], ['up', '--no-stack'], ['down']])
    expect((await rig.blackbox(args, { env })).code).toBe(0);
  expect(readFileSync(calls, 'utf8')).toBe('');

  await rig.blackbox(['up'], { env });
  expect(readFileSync(calls, 'utf8')).toBe('context\n');
});

describeWithStack('the stack under a real engine', () => {
  test('up is ready with the recorder scraped, on loopback alone, whatever the umask', async () => {
    const rig = await prepareStackRig(answer());

    const strictly = ['-c', 'umask 077 && exec "$@"', '-', process.execPath, BLACKBOX, 'up', '--no-grafana'];
    const { code, stdout, stderr } = await rig.start('sh', strictly);

    expect(code, stderr).toBe(0);
    expect(stdout).toContain(`Prometheus  ${rig.prometheusUrl}\n`);
    expect(await rig.query('up')).toMatchObject([
      { labels: { job: 'codex-blackbox', host: HOST_LABEL }, value: 1 },
    ]);
    expect(await (await fetch(`${rig.prometheusUrl}/api/v1/rules`)).text()).toContain('CodexTurnStalled');
    const listeners = await rig.start('ss', ['-Hltn', `sport = :${rig.stackPorts.prometheus}`]);
    expect(listeners.stdout.trim().split(/\s+/)).toContain(`127.0.0.1:${rig.stackPorts.prometheus}`);
    expect(statSync(rig.home).mode & 0o777).toBe(0o700);
  });

  test('repeating up disturbs no live run, and down keeps what was measured', async () => {
    const waiting = runs('touch started; while [ ! -e finish ]; do sleep 0.1; done');
    const rig = await startStackRig(story([waiting, says('Done.')]));
    const before = { containers: rig.containers(), recorder: await rig.recorderPid() };
    const run = rig.exec();
    await expect.poll(() => existsSync(join(rig.project, 'started'))).toBe(true);

    const repeats = await Promise.all([1, 2].map(() => rig.blackbox(['up', '--no-grafana'])));

    expect(repeats).toMatchObject([{ code: 0 }, { code: 0 }]);
    expect((await rig.blackbox(['down'])).code).toBe(1);
    expect({ containers: rig.containers(), recorder: await rig.recorderPid() }).toEqual(before);
    writeFileSync(join(rig.project, 'finish'), '');
    expect(await run).toMatchObject({ code: 0, stdout: 'Done.\n' });
    await expect.poll(() => rig.query(COMPLETED)).toMatchObject([{ value: 2 }]);

    expect((await rig.blackbox(['down'])).code).toBe(0);
    expect(rig.containers()).toEqual([]);
    expect((await rig.blackbox(['up', '--no-grafana'])).code).toBe(0);
    expect(await rig.query(`max_over_time(${COMPLETED}[10m:1s])`)).toMatchObject([{ value: 2 }]);
  });

  test('a Grafana that fails leaves Prometheus up, and up and doctor give the cause and the fix', async () => {
    const rig = await prepareStackRig(answer());

    const noImage = await rig.blackbox(['up']);

    expect(noImage.code).toBe(1);
    expect(noImage.stdout).toContain(rig.prometheusUrl);
    expect(noImage.stderr).toMatch(/Grafana: .*Pulling/);
    expect(noImage.stderr).toMatch(/Grafana is not ready.*connection refused\n.*BLACKBOX_GRAFANA_IMAGE/);
    expect(noImage.stderr).not.toContain('Ready.');
    expect(await rig.query('up')).toMatchObject([{ value: 1 }]);
    expect(await doctorStatuses(rig)).toMatchObject({
      ports: 'ok',
      prometheus: 'ok',
      scrape: 'ok',
      grafana: 'failed',
    });

    // Started without its flags, Prometheus's image ends at once.
    const env = { BLACKBOX_GRAFANA_IMAGE: process.env.BLACKBOX_PROMETHEUS_IMAGE };
    const crashing = await rig.blackbox(['up'], { env });

    expect(crashing.code).toBe(1);
    expect(crashing.stderr).toMatch(
      /Grafana is not ready. Its container stops: .*Error loading config.*\n.*docker logs/,
    );

    docker('stop', ...rig.containers());
    expect(await doctorStatuses(rig)).toMatchObject({ prometheus: 'failed', scrape: 'skipped' });
  });

  test('Prometheus follows a recorder that run starts on another port', async () => {
    const rig = await startStackRig(answer());
    const containers = rig.containers();
    const port = await freePort();

    await rig.exec([], ['Go.'], { env: { BLACKBOX_API_PORT: String(port) } });

    await expect
      .poll(() => rig.query(`up{instance="127.0.0.1:${port}"}`))
      .toMatchObject([{ labels: { host: HOST_LABEL }, value: 1 }]);
    expect(rig.containers()).toEqual(containers);
  });

  test("a user's port that is taken fails, naming its holder", async () => {
    const rig = await prepareStackRig(answer());
    await holdPort(rig.stackPorts.prometheus);

    const { code, stderr } = await rig.blackbox(['up', '--no-grafana']);

    expect(code).toBe(1);
    expect(stderr).toMatch(new RegExp(`set by BLACKBOX_PROMETHEUS_PORT, is taken by .*pid ${process.pid}`));
  });

  test('a second data folder gets containers and a port of its own, and keeps that port', async () => {
    const env = { BLACKBOX_PROMETHEUS_PORT: undefined };
    const first = await startStackRig(answer(), { env });
    const second = await prepareStackRig(answer(), { env });

    const moved = await second.blackbox(['up', '--no-grafana']);

    const port = /Port 9092 is taken, so Prometheus has moved to (\d+)/.exec(moved.stderr)?.[1];
    expect(await queryPrometheus(`http://127.0.0.1:${port}`, 'up')).toMatchObject([
      { labels: { instance: `127.0.0.1:${second.ports.api}` } },
    ]);

    await first.blackbox(['down']);
    expect(second.containers()).toHaveLength(1);
    await second.blackbox(['down']);
    expect((await second.blackbox(['up', '--no-grafana'])).stdout).toContain(`http://127.0.0.1:${port}\n`);
  });
});
