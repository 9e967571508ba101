import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { desktopOpening } from '@blackbox/cli/desktop/opening';
import { homeAt } from '@blackbox/core/home/paths';
import { runs, says } from '@blackbox/simulator/reply';
import { startSimulator } from '@blackbox/simulator/server';
import { story } from '@blackbox/simulator/story';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import {
  addPrintedLine,
  askAsDesktop,
  editCodexConfig,
  setUpDesktop,
  UP_DESKTOP,
} from './fixtures/desktop.ts';
import { doctorCheck, holdPort } from './fixtures/machine.ts';
import { makeCertificates } from './fixtures/network.ts';
import { killRecorder } from './fixtures/recorder.ts';
import { freePort, type Rig, type RigOptions, startRig, TRANSPORTS } from './fixtures/rig.ts';

const SECRET = 'canary-7be0c41d95a2';
const EXEC = ['exec', 'Go.'];

function startDesktopRig(options: RigOptions = {}, scenario = () => says('Done.')) {
  return startRig(scenario, { ...options, env: { DOCKER_HOST: 'unix:///dev/null/absent.sock' } });
}

function setBaseUrl(rig: Rig, url: string): void {
  editCodexConfig(rig, (text) => text.replace(/^openai_base_url = .*$/m, `openai_base_url = "${url}"`));
}

describe.each(['apikey', 'chatgpt'] as const)('with the login %s', (login) => {
  test.each(TRANSPORTS)(
    'app-server, plain exec and run are each recorded once over %s',
    async (transport) => {
      const simulator = { websocket: transport === 'sse' ? 426 : 'accept' } as const;
      const rig = await startDesktopRig({ login, secret: SECRET, simulator });
      await setUpDesktop(rig);

      const desktop = await askAsDesktop(rig);
      const plain = await rig.codex(EXEC);
      const run = await rig.exec();

      expect(desktop).toMatchObject({ provider: 'openai', status: 'completed', reply: 'Done.' });
      expect([plain.stdout, run.stdout, run.code]).toEqual(['Done.\n', 'Done.\n', 0]);
      const turn = {
        transport,
        status: 'completed',
        url: `${rig.simulator.url}/responses`,
        context_window: 258_400,
      };
      await expect.poll(rig.turns).toMatchObject([
        { ...turn, run_id: null, session_id: desktop.threadId },
        { ...turn, run_id: null },
        { ...turn, run_id: expect.any(String) },
      ]);
      expect(rig.simulator.requests.filter(({ headers }) => !headers.authorization.includes(SECRET))).toEqual(
        [],
      );
    },
  );
});

describe('a session with no run', () => {
  test("gets its project, outside git too, and its commands' exit codes from the session file", async () => {
    const rig = await startDesktopRig({}, story([runs('exit 3'), says('Done.')]));
    const folder = join(rig.root, 'notes');
    mkdirSync(folder);
    await setUpDesktop(rig);

    await askAsDesktop(rig, folder);

    expect((await rig.json('sessions')).sessions).toMatchObject([{ project: folder }]);
    expect(rig.stored('facts').filter(({ type }) => type === 'tool_result')).toMatchObject([
      { result: { source: 'rollout', exit_code: 3 } },
    ]);
  });

  test("reaches a provider of the user's own, which keeps the route when another is selected", async () => {
    const rig = await startDesktopRig({ provider: 'custom' });
    setBaseUrl(rig, `http://127.0.0.1:${await freePort()}/v1`);
    await setUpDesktop(rig);

    expect(await askAsDesktop(rig)).toMatchObject({ provider: 'local', reply: 'Done.' });
    await expect.poll(rig.turns).toHaveLength(1);

    editCodexConfig(rig, (text) => text.replace('model_provider = "local"', 'model_provider = "openai"'));
    const { stdout, stderr } = await rig.blackbox(UP_DESKTOP);
    expect(stdout).toContain(`forwards to ${rig.simulator.url}`);
    expect(stderr).toContain('stays with provider "local"');
  });
});

describe('the upstream', () => {
  test('outlives the recorder, whichever command starts the next, and a waiting Codex goes on', async () => {
    const rig = await startDesktopRig();
    await setUpDesktop(rig);

    await killRecorder(rig);
    const waiting = rig.codex(EXEC);
    await expect.poll(() => waiting.output.stderr).toContain('Go.');
    await rig.blackbox(['up', '--no-stack']);
    expect((await waiting).stdout).toBe('Done.\n');

    await killRecorder(rig);
    expect((await rig.exec()).code).toBe(0);
    expect((await rig.codex(EXEC)).stdout).toBe('Done.\n');
    expect((await rig.json('config', 'codex')).providers[0].url).toBe(`${rig.simulator.url}/responses`);
  });

  test('is noted by `config codex --desktop`, which edits and opens nothing', async () => {
    const rig = await startDesktopRig();
    const file = join(rig.codexHome, 'config.toml');
    const before = readFileSync(file, 'utf8');

    const { stdout } = await rig.blackbox(['config', 'codex', '--desktop']);
    expect(stdout).toContain(`To undo: set it back to ${rig.simulator.url}`);
    expect(readFileSync(file, 'utf8')).toBe(before);

    addPrintedLine(rig, stdout);
    editCodexConfig(rig, (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`);
    expect((await rig.exec()).code).toBe(0);
    expect(await doctorCheck(rig, 'desktop')).toMatchObject({
      status: 'failed',
      detail: expect.stringContaining('closed'),
    });
    expect((await rig.blackbox(UP_DESKTOP)).stdout).toContain(`forwards to ${rig.simulator.url}`);
    expect(await rig.json('config', 'codex', '--desktop')).toMatchObject({ file, in_place: true });
  });

  test("is the login's default where the user had set none, once the region is known", async () => {
    const answers = {};
    const rig = await startDesktopRig({ login: 'chatgpt', simulator: { answers } });
    setBaseUrl(rig, `${rig.proxyUrl}/v1`);
    for (const [name, value] of Object.entries(rig.env)) vi.stubEnv(name, value);
    onTestFinished(() => void vi.unstubAllEnvs());
    const saved = { port: rig.ports.proxy, codexHome: rig.codexHome, provider: 'openai', isOpen: true };

    // Planned only: no recorder is given these hosts.
    const plan = () => desktopOpening(homeAt(rig.home), {}, { ...saved, earlier: null, chosen: null });
    await expect(plan()).rejects.toThrow(/^Cannot route Codex Desktop: .*which region/);

    const account = {
      id: 'acct',
      workspace_backend_origin: 'https://localhost',
      account_routing_override: 'NO_CONSTRAINT',
    };
    answers['/accounts/check'] = { accounts: [account] };
    expect((await plan()).route).toMatchObject({
      upstream: { baseUrl: 'https://api.openai.com/v1' },
      chatgptUpstream: { baseUrl: 'https://localhost/backend-api/codex' },
      onlyAccount: 'acct',
    });
  });

  test('is never guessed, nor the proxy itself; BLACKBOX_UPSTREAM names it', async () => {
    const rig = await startDesktopRig();
    setBaseUrl(rig, `http://localhost:${rig.ports.proxy}/v1`);
    const upWith = (url: string) => rig.blackbox(UP_DESKTOP, { env: { BLACKBOX_UPSTREAM: url } });

    expect(await rig.blackbox(UP_DESKTOP)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('does not know the upstream'),
    });
    expect((await upWith(`${rig.proxyUrl}/v1`)).stderr).toContain("is Blackbox's own proxy");
    expect((await rig.exec()).stderr).toContain('which has no upstream for it');

    await upWith(rig.simulator.url);
    await killRecorder(rig);
    await rig.blackbox(UP_DESKTOP);
    expect((await rig.codex(EXEC)).stdout).toBe('Done.\n');
  });

  test('has its password used and never saved, until the user puts it in the settings', async () => {
    const rig = await startDesktopRig();
    const url = rig.simulator.url.replace('//', `//me:${SECRET}@`);
    setBaseUrl(rig, url);

    const first = await rig.blackbox(UP_DESKTOP);
    addPrintedLine(rig, first.stdout);
    expect(first.stderr).toContain('password or query is not saved');
    expect((await rig.blackbox(UP_DESKTOP)).code).toBe(0);
    expect((await rig.exec()).code).toBe(0);
    await expect.poll(rig.turns).toMatchObject([{ run_id: expect.any(String) }]);

    await killRecorder(rig);
    const files = readdirSync(rig.home, { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    );
    const saved = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1'));
    expect([first.stdout, first.stderr, ...saved].join()).not.toContain(SECRET);
    expect(await rig.blackbox(UP_DESKTOP)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Set `upstream`'),
    });

    rig.configure(`upstream = "${url}"`);
    await rig.blackbox(UP_DESKTOP);
    expect((await rig.codex(EXEC)).stdout).toBe('Done.\n');
  });
});

test('data residency holds across a restart, and another account waits for its own region', async () => {
  const { tls, caFile } = makeCertificates('IP:127.0.0.1');
  const region = await startSimulator(() => says('Regional.'), { tls });
  onTestFinished(region.close);
  const account = (id: string, name: string) => ({
    id,
    workspace_backend_origin: region.origin,
    account_routing_override: name,
  });
  const answers = { '/accounts/check': { accounts: [account('acct', 'us'), account('other', 'us_cr')] } };
  const rig = await startDesktopRig({ login: 'chatgpt', simulator: { answers } });
  const call = { env: { CODEX_CA_CERTIFICATE: caFile, NO_PROXY: '127.0.0.1' } };
  const lastRegion = () => region.requests.at(-1).headers['x-openai-account-routing-override'];
  const login = join(rig.codexHome, 'auth.json');
  const firstLogin = readFileSync(login, 'utf8');
  setBaseUrl(rig, `${rig.simulator.origin}/backend-api/codex`);
  await setUpDesktop(rig, call);

  expect([(await askAsDesktop(rig)).reply, lastRegion()]).toEqual(['Regional.', 'us']);

  writeFileSync(login, firstLogin.replace('"acct"', '"other"'));
  expect((await rig.codex(EXEC)).stderr).toContain('Your ChatGPT login has changed');
  await killRecorder(rig);
  expect([(await rig.exec([], ['Go.'], call)).stdout, lastRegion()]).toEqual(['Regional.\n', 'us_cr']);
  expect([(await rig.codex(EXEC)).stdout, lastRegion()]).toEqual(['Regional.\n', 'us_cr']);

  const service = rig.blackbox([...UP_DESKTOP, '--foreground'], call);
  await expect.poll(() => service.output.stdout).toContain('To undo');
  writeFileSync(login, firstLogin);
  await expect.poll(async () => (await rig.codex(EXEC)).stdout).toBe('Regional.\n');
  expect(lastRegion()).toBe('us');
  expect(rig.simulator.requests).toEqual([]);
  service.child.kill();
  await service;
});

describe("while Codex's config points here", () => {
  test('down refuses; after the undo it stops the recorder and closes the route', async () => {
    const rig = await startDesktopRig();
    const undo = await setUpDesktop(rig);
    const elsewhere = { env: { CODEX_HOME: join(rig.root, 'absent') } };

    expect(await rig.blackbox(['down'], elsewhere)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining(`First set it back to ${rig.simulator.url}`),
    });
    expect((await doctorCheck(rig, 'desktop')).status).toBe('ok');

    undo();
    expect((await doctorCheck(rig, 'desktop')).status).toBe('warning');
    expect((await rig.blackbox(['down'])).code).toBe(0);
    await rig.blackbox(['up', '--no-stack']);
    expect((await fetch(`${rig.proxyUrl}/v1/models`)).status).toBe(403);
  });

  test('doctor flags the dead route that --force leaves, and the port neither moves nor is moved', async () => {
    const rig = await startDesktopRig();
    await setUpDesktop(rig);
    const upOn = (port?: string) =>
      rig.blackbox(['up', '--no-stack'], { env: { BLACKBOX_PROXY_PORT: port } });

    expect((await upOn(String(await freePort()))).stderr).toContain(`names port ${rig.ports.proxy}`);
    expect(await rig.blackbox(['down', '--force'])).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('waits forever'),
    });
    expect(await doctorCheck(rig, 'desktop')).toMatchObject({
      status: 'failed',
      detail: expect.stringContaining('dead'),
    });

    await holdPort(rig.ports.proxy);
    expect((await upOn(undefined)).stderr).toMatch(`Port ${rig.ports.proxy}, set by openai_base_url in`);
  });

  test('doctor flags the older recipe, on a machine where nothing has been set up', async () => {
    const rig = await startDesktopRig();
    expect((await doctorCheck(rig, 'chatgpt-base-url')).status).toBe('ok');

    editCodexConfig(rig, (text) => text.replaceAll(rig.simulator.origin, rig.proxyUrl));

    expect((await doctorCheck(rig, 'chatgpt-base-url')).status).toBe('failed');
    expect((await doctorCheck(rig, 'desktop')).status).toBe('failed');
  });
});

test.each(['SIGTERM', 'down'])(
  'up --foreground brings a dead recorder back, and ends cleanly on %s',
  async (ending) => {
    const rig = await startDesktopRig();
    const service = rig.blackbox([...UP_DESKTOP, '--foreground']);
    await expect.poll(() => service.output.stdout).toContain('To undo');
    const undo = addPrintedLine(rig, service.output.stdout);

    process.kill(await rig.recorderPid(), 'SIGKILL');
    expect((await rig.codex(EXEC)).stdout).toBe('Done.\n');

    undo();
    if (ending === 'down') await rig.blackbox(['down']);
    else service.child.kill('SIGTERM');
    expect((await service).code).toBe(0);
    await expect(rig.recorderPid()).rejects.toThrow();
  },
);
