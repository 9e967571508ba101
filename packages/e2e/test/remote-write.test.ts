import { once } from 'node:events';
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { says } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import { expect, onTestFinished, test } from 'vitest';
import { doctorCheck } from './fixtures/machine.ts';
import { freePort, type Rig, startRig } from './fixtures/rig.ts';
import { describeWithStack, HOST_LABEL, prepareStackRig, queryPrometheus } from './fixtures/stack.ts';

const PASSWORD = 'far-end-password';
const PASSWORD_BCRYPT = '$2b$04$DqarCtKIQIutaPRxJDNzYuwJZxDpBjIzSiZgNNlyPGantqGVv/35e';
const CREDENTIALS = 'remote_write_username = "fleet"\nremote_write_secret_file = "password"\n';

const answer = () => story([says('Done.')]);

/** A Prometheus that takes remote writes, from one user only. */
async function startFarEnd(rig: Rig) {
  const address = `127.0.0.1:${await freePort()}`;
  writeFileSync(join(rig.root, 'far.yml'), '');
  writeFileSync(join(rig.root, 'web.yml'), JSON.stringify({ basic_auth_users: { fleet: PASSWORD_BCRYPT } }));
  const { output } = rig.start('prometheus', [
    `--config.file=${rig.root}/far.yml`,
    `--web.config.file=${rig.root}/web.yml`,
    `--storage.tsdb.path=${rig.root}/far`,
    `--web.listen-address=${address}`,
    '--web.enable-remote-write-receiver',
  ]);
  await expect.poll(() => output.stderr).toContain('Server is ready');

  const headers = { authorization: `Basic ${btoa(`fleet:${PASSWORD}`)}` };
  return {
    url: `http://${address}/api/v1/write`,
    query: (expression: string) => queryPrometheus(`http://${address}`, expression, { headers }),
  };
}

test.each([
  ['a password in the URL', 'http://fleet:hunter2@127.0.0.1:1/', '', /URL holds credentials/],
  [
    'a missing secret file',
    'http://127.0.0.1:1/',
    CREDENTIALS,
    /password, named by remote_write_secret_file.*ENOENT/,
  ],
  ['a user with no password', 'http://127.0.0.1:1/', 'remote_write_username = "fleet"', /needs a password/],
  ['a URL with no scheme', 'mimir/push', '', /must be a URL/],
])('%s is a usage error, before anything starts', async (_mistake, url, config, message) => {
  const rig = await startRig(answer(), { config });

  const { code, stderr } = await rig.blackbox(['up', '--remote-write', url]);

  expect({ code, stderr }).toEqual({ code: 2, stderr: expect.stringMatching(message) });
  expect(stderr).not.toContain('hunter2');
  expect(existsSync(join(rig.home, 'recorder.json'))).toBe(false);
});

describeWithStack('remote write', () => {
  test('a second Prometheus gets the samples, with their host, once the password file is right', async () => {
    const rig = await prepareStackRig(answer(), { config: CREDENTIALS });
    const farEnd = await startFarEnd(rig);
    const up = () => rig.blackbox(['up', '--no-grafana', '--remote-write', farEnd.url]);

    writeFileSync(join(rig.home, 'password'), 'outdated\n', { mode: 0o600 });
    await up();
    await expect
      .poll(() => doctorCheck(rig, 'remote-write'), { interval: 1000 })
      .toMatchObject({ status: 'failed', detail: expect.stringContaining('401') });

    writeFileSync(join(rig.home, 'password'), `${PASSWORD}\n`);
    const { code, stdout, stderr } = await up();
    await rig.exec();

    expect(code, stderr).toBe(0);
    expect(stdout).toContain(`Sending to  ${farEnd.url}`);
    await expect
      .poll(() => farEnd.query('sum by (host) (codex_blackbox_tokens_total)'), { interval: 250 })
      .toMatchObject([{ labels: { host: HOST_LABEL }, value: rig.simulator.served.total_tokens }]);

    const secret = join(rig.home, 'stack/prometheus/remote-write-secret');
    const shown = [
      await rig.loadedConfig(),
      (await rig.start('docker', ['inspect', ...rig.containers()])).stdout,
      stdout + stderr,
    ];
    expect(shown.join()).not.toContain(PASSWORD);
    expect(readFileSync(secret, 'utf8')).toBe(PASSWORD);
    expect(statSync(join(rig.home, 'stack')).mode & 0o777).toBe(0o700);
    await rig.blackbox(['down']);
    expect(existsSync(secret)).toBe(false);
  });

  test('a bearer token and a tenant are passed on, until up is run without the URL', async () => {
    const config = 'remote_write_secret_file = "token.txt"\nremote_write_tenant = "team-a"\n';
    const rig = await prepareStackRig(answer(), { config });
    writeFileSync(join(rig.home, 'token.txt'), 'a-token\n', { mode: 0o600 });
    const port = await freePort();
    const farEnd = createServer((_request, response) => response.end()).listen(port, '127.0.0.1');
    onTestFinished(() => void farEnd.close());
    const firstWrite = once(farEnd, 'request');

    await rig.blackbox(['up', '--no-grafana', '--remote-write', `http://127.0.0.1:${port}/push`]);

    const [{ headers }] = await firstWrite;
    expect(headers.authorization).toBe('Bearer a-token');
    // Debian's build of Prometheus accepts custom headers but does not send them.
    expect(await rig.loadedConfig()).toContain('X-Scope-OrgID: team-a');

    const { stderr } = await rig.blackbox(['up', '--no-grafana']);
    expect(stderr).toContain('Samples no longer go to');
    expect(await rig.loadedConfig()).not.toContain('remote_write');
  });
});
