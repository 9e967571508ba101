import { once } from 'node:events';
import { chmodSync, mkdirSync, readdirSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { request } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { says } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import { expect, test } from 'vitest';
import { hold, killRecorder, occupy, UP } from './fixtures/recorder.ts';
import { BLACKBOX, startRig } from './fixtures/rig.ts';

const done = () => story([says('Done.')]);
const onLinux = test.runIf(process.platform === 'linux');
const UPGRADE = {
  connection: 'Upgrade',
  upgrade: 'websocket',
  'sec-websocket-version': '13',
  'sec-websocket-key': 'AAAAAAAAAAAAAAAAAAAAAA==',
};

/** Unlike `fetch`, sends any header. */
function ask(port: number, path: string, headers = {}, method = 'GET') {
  return new Promise<{ status?: number; body: string }>((resolve, reject) => {
    request({ host: '127.0.0.1', port, path, headers, method, agent: false })
      .on('response', async (response) =>
        resolve({ status: response.statusCode, body: await text(response) }),
      )
      .on('upgrade', (response, socket) => {
        socket.destroy();
        resolve({ status: response.statusCode, body: '' });
      })
      .on('error', reject)
      .end();
  });
}

// Linux sends all of 127/8 to this machine, where only a listener on every address would answer.
onLinux('both ports listen on 127.0.0.1 alone', async () => {
  const rig = await startRig(done());
  await rig.blackbox(UP);

  for (const port of Object.values(rig.ports)) {
    await expect(once(connect(port, '127.0.0.2'), 'connect')).rejects.toThrow('ECONNREFUSED');
  }
});

test('all of the API but /health and /metrics needs the token', async () => {
  const rig = await startRig(done());
  await rig.blackbox(UP);
  const statusOf = async (path: string, headers = {}, method = 'GET') =>
    (await ask(rig.ports.api, path, headers, method)).status;

  expect([await statusOf('/health'), await statusOf('/metrics')]).toEqual([200, 200]);
  for (const headers of [{}, { authorization: 'Bearer ' }, { authorization: `Bearer ${rig.token()}x` }]) {
    expect(await statusOf('/api/recorder', headers)).toBe(401);
    expect(await statusOf('/api/recorder?force=true', headers, 'DELETE')).toBe(401);
    expect(await statusOf('/api/runs/one', headers, 'PUT')).toBe(401);
    expect(await statusOf('/api/unknown', headers)).toBe(401);
  }
  expect(await statusOf('/api/recorder', { authorization: `Bearer ${rig.token()}` })).toBe(200);
});

test('both ports refuse a foreign Host or Origin, on upgrades too', async () => {
  const rig = await startRig(done());
  await rig.open();
  const authorization = `Bearer ${rig.token()}`;
  const places = [
    [rig.ports.proxy, '/v1/responses'],
    [rig.ports.api, '/health'],
    [rig.ports.api, '/metrics'],
    [rig.ports.api, '/api/recorder'],
  ];
  const foreigners = [
    { host: 'site.example' },
    { host: '127.0.0.1.site.example' },
    { origin: 'https://site.example' },
    { origin: 'http://127.0.0.1:1' },
    { origin: 'null' },
  ];

  for (const [port, path] of places) {
    for (const headers of foreigners.flatMap((foreign) => [foreign, { ...foreign, ...UPGRADE }])) {
      const { status } = await ask(port, path, { ...headers, authorization });
      expect(status, `${path} ${JSON.stringify(headers)}`).toBe(403);
    }
  }
  expect(rig.simulator.calls).toEqual([]);
  expect((await ask(rig.ports.proxy, '/v1/responses', UPGRADE)).status).toBe(101);
});

test('paths that belong to no run are closed, and say how to open them', async () => {
  const rig = await startRig(done());
  await rig.blackbox(UP);

  for (const path of ['/v1/responses', '/backend-api/codex/responses']) {
    for (const headers of [{}, UPGRADE]) {
      const answer = await ask(rig.ports.proxy, path, headers);
      expect(answer).toEqual({ status: 403, body: expect.stringContaining('BLACKBOX_UPSTREAM') });
    }
  }
});

test("a run's path dies with the run", async () => {
  const reply = hold();
  const rig = await startRig(story([says('Done.', { holdUntil: reply.until })]));
  const running = rig.exec();
  await expect.poll(() => rig.turns().length).toBe(1);
  const [route] = (await rig.json('config', 'codex')).arguments.join(' ').match(/\/r\/RUN\/[\w.-]+\/v1/);
  const path = `${route.replace('RUN', rig.turns()[0].run_id)}/responses`;
  expect((await ask(rig.ports.proxy, path, UPGRADE)).status).toBe(101);

  reply.release();
  await running;

  expect(await ask(rig.ports.proxy, path, UPGRADE)).toEqual({
    status: 404,
    body: expect.stringContaining('has ended'),
  });
});

test("a listener that cannot give the proof gets neither the token nor Codex's traffic", async () => {
  const rig = await startRig(done());
  await rig.blackbox(UP);
  const oldHealth = (await ask(rig.ports.api, '/health?nonce=old')).body;
  await killRecorder(rig);
  const atApi = await occupy(rig.ports.api, (_request, response) => response.end(oldHealth));
  const atProxy = await occupy(rig.ports.proxy);

  const codes = [(await rig.exec()).code, (await rig.blackbox(UP)).code, (await rig.blackbox(['down'])).code];

  expect(codes).toEqual([125, 1, 0]);
  expect(atProxy).toEqual([]);
  expect(new Set(atApi.map(({ url }) => url?.split('?')[0]))).toEqual(new Set(['/health']));
  expect(JSON.stringify(atApi.map(({ url, headers }) => [url, headers]))).not.toContain(rig.token());
});

test('files are 0600 in a 0700 folder, whatever the umask and the folder were', async () => {
  const rig = await startRig(done());
  mkdirSync(rig.home);
  chmodSync(rig.home, 0o755);
  const umask = process.umask(0);
  const running = rig.exec();
  process.umask(umask);
  await running;

  const names = ['.', ...readdirSync(rig.home, { recursive: true })];
  expect(names).toEqual(expect.arrayContaining(['token', 'blackbox.db-wal', 'recorder.log']));
  for (const name of names) {
    const stats = statSync(join(rig.home, name));
    expect((stats.mode & 0o777).toString(8), name).toBe(stats.isDirectory() ? '700' : '600');
  }
});

onLinux('a recorder that `run` started has none of its pipes, folder or credentials', async () => {
  const rig = await startRig(done(), { env: { OPENAI_API_KEY: 'sk-planted' } });

  // This resolves only once every pipe has closed, that on descriptor 200 included.
  const script = 'exec "$@" 200>&1';
  await rig.start('bash', ['-c', script, '-', process.execPath, BLACKBOX, 'run', 'codex', 'exec', 'Go.']);

  const entry = `/proc/${await rig.recorderPid()}`;
  const environment = readFileSync(`${entry}/environ`, 'utf8');
  expect(readlinkSync(`${entry}/cwd`)).toBe('/');
  expect(environment).toContain('HOME=');
  expect(environment).not.toMatch(/sk-planted|HTTPS_PROXY/);
});
