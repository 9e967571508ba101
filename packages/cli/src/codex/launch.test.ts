import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { says } from '@blackbox/simulator/reply';
import { prepareScratchCodex, type ScratchOptions } from '@blackbox/simulator/scratch-codex';
import { startSimulator } from '@blackbox/simulator/server';
import { story } from '@blackbox/simulator/story';
import { describe, expect, onTestFinished, test } from 'vitest';
import { DEFAULT_UPSTREAMS } from './defaults.ts';
import { type Launch, planLaunch } from './launch.ts';

const CODEX = fileURLToPath(new URL('../../../../node_modules/.bin/codex', import.meta.url));
const REFUSED = { exitCode: 125 };
const proxied = (name: string): string => `http://proxy.test/${name}/v1`;
const provider = (id: string, url: string): string =>
  `[model_providers."${id}"]\nname = "Any"\nbase_url = "${url}"\n`;

/** Real Codex, behind a script that notes each start. Only planning is done, so no upstream is contacted. */
async function setUp(options: Partial<ScratchOptions> = {}) {
  const root = mkdtempSync(join(tmpdir(), 'blackbox-'));
  const answers: Record<string, unknown> = {};
  const simulator = await startSimulator(story([says('Hello.')]), { answers });
  onTestFinished(async () => {
    await simulator.close();
    rmSync(root, { recursive: true, maxRetries: 5 });
  });

  const scratch = prepareScratchCodex(root, { origin: simulator.origin, ...options });
  const read = (path: string): string => readFileSync(join(root, path), 'utf8');
  const write = (path: string, text: string): void => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text, { mode: 0o700 });
  };
  write('starts', '');
  write('bin/codex', `#!/bin/sh\necho "$*" >> '${root}/starts'\nexec '${CODEX}' "$@"\n`);

  const plan = (args = ['exec', 'hello'], env: NodeJS.ProcessEnv = {}): Promise<Launch> =>
    planLaunch({
      command: join(root, 'bin/codex'),
      args,
      env: { PATH: process.env.PATH, ...scratch.env, ...env },
      cwd: scratch.project,
      cacheFolder: join(root, 'cache'),
      systemFolder: join(root, 'etc'),
    });
  const dropBaseUrl = (): void =>
    write('codex/config.toml', read('codex/config.toml').replace(/^openai_base_url.*/, ''));
  const cached = (): string =>
    readdirSync(join(root, 'cache'))
      .map((name) => read(`cache/${name}`))
      .join('\n');
  return { ...scratch, simulator, answers, read, write, plan, dropBaseUrl, cached };
}

function selectedUrl({ providers }: Launch): string | undefined {
  return providers.find(({ selected }) => selected)?.responsesUrl;
}

function workspace(origin: string, region: string): object {
  return { accounts: [{ id: 'acct', workspace_backend_origin: origin, account_routing_override: region }] };
}

function enterpriseLogin(stored: string): string {
  const auth = { chatgpt_plan_type: 'enterprise', chatgpt_account_id: 'acct', chatgpt_user_id: 'user' };
  const claims = { exp: 4_102_444_800, 'https://api.openai.com/auth': auth };
  const payload = JSON.parse(stored).tokens.id_token.split('.')[1];
  return stored.replaceAll(payload, Buffer.from(JSON.stringify(claims)).toString('base64url'));
}

describe('config', () => {
  test('with no base URL, the login decides between the two default upstreams', async () => {
    const { plan, dropBaseUrl } = await setUp();
    dropBaseUrl();
    const launch = await plan(['exec'], { OPENAI_BASE_URL: 'https://ignored.test/v1' });

    expect(launch.routes.openai).toMatchObject({
      upstream: { baseUrl: DEFAULT_UPSTREAMS.apiKey },
      chatgptUpstream: { baseUrl: DEFAULT_UPSTREAMS.chatgpt },
    });
    expect(selectedUrl(launch)).toBe(`${DEFAULT_UPSTREAMS.apiKey}/responses`);
  });

  test('flags beat the profile, which beats the user, who beats the system', async () => {
    const { plan, write, simulator } = await setUp();
    write('etc/config.toml', 'openai_base_url = "https://system.test/v1"');
    write('codex/work.config.toml', '\uFEFFopenai_base_url = "https://profile.test/v1/"\r\n');
    const urlWith = async (...flags: string[]) => selectedUrl(await plan(['exec', ...flags]));

    expect(await urlWith('--ignore-user-config')).toBe('https://system.test/v1/responses');
    expect(await urlWith()).toBe(`${simulator.url}/responses`);
    expect(await urlWith('-p', 'work')).toBe('https://profile.test/v1/responses');
    expect(await urlWith('-p', 'work', '--config=openai_base_url=https://flag.test')).toBe(
      'https://flag.test/responses',
    );
  });

  test("overrides follow the user's last -c, in resumed arguments too", async () => {
    const { through } = await (await setUp()).plan(['exec', '-c', 'model=a', '--', '-c']);
    const added = ['-c', `openai_base_url="${proxied('openai')}"`];

    expect(through(proxied).args).toEqual(['exec', '-c', 'model=a', ...added, '--', '-c']);
    expect(through(proxied, ['exec', 'resume']).args).toEqual([...added, 'exec', 'resume']);
  });

  test('every provider gets a route name of its own, marked only if its URL is Azure', async () => {
    const tables = [
      provider('a.b', 'https://one.test/v1'),
      provider('a-b', 'https://two.test/v1'),
      provider('azure-api.x', 'https://three.test/v1'),
      provider('cloud', 'https://team.openai.azure.test/openai'),
    ].join('');
    const { routes } = await (await setUp({ tables })).plan();

    expect(Object.keys(routes)).toEqual([
      'openai',
      'a-b',
      'a-b-2',
      'azure-api-x',
      'cloud.openai.azure.route',
    ]);
  });

  test('the printable URL has no userinfo and no query values', async () => {
    const tables = `${provider('p', 'https://me:secret@one.test/v1')}query_params = { key = "secret" }`;
    const launch = await (await setUp({ settings: 'model_provider = "p"', tables })).plan();

    expect(selectedUrl(launch)).toBe('https://one.test/v1/responses?key=');
  });

  test.each([
    ['a utility call', ['login', 'status'], ''],
    ['a config that is not TOML', ['exec'], 'model = '],
  ])('%s is left to Codex', async (_name, args, settings) => {
    const { plan, read } = await setUp({ settings });
    const launch = await plan(args);

    expect(launch.routes).toEqual({});
    expect(launch.through(proxied)).toMatchObject({ args, addedArgs: [], addedEnv: {} });
    expect(read('starts')).toBe('');
  });

  test.each([
    [['exec', '-c', 'model_provider=amazon-bedrock'], 'signed for an AWS host'],
    [['exec', '-c', 'openai_base_url=localhost:8080'], 'not a valid http'],
    [['--remote', 'ws://other.test'], '--remote'],
    [['--oss'], '--local-provider'],
  ])('%j is refused, since it would go unrecorded', async (args, reason) => {
    const { plan } = await setUp();
    await expect(plan(args)).rejects.toMatchObject({ ...REFUSED, message: expect.stringContaining(reason) });
  });
});

describe('local models', () => {
  test('each local provider has its own default port, and CODEX_OSS_PORT moves it', async () => {
    const { plan } = await setUp({ settings: 'oss_provider = "lmstudio"' });

    expect(selectedUrl(await plan(['--oss']))).toBe('http://localhost:1234/v1/responses');
    expect(selectedUrl(await plan(['--oss', '--local-provider', 'ollama']))).toBe(
      'http://localhost:11434/v1/responses',
    );
    expect(selectedUrl(await plan(['--oss'], { CODEX_OSS_PORT: '99' }))).toBe(
      'http://localhost:99/v1/responses',
    );
  });

  test.each([{}, { CODEX_OSS_BASE_URL: 'http://gpu.test/v1' }])(
    "a run inside another goes to the user's server, not to the outer route: %j",
    async (env) => {
      const { plan } = await setUp();
      const args = ['exec', '--oss', '--local-provider', 'ollama'];
      const outer = await plan(args, env);
      const inner = await plan(args, outer.through(proxied).env);

      expect(outer.through(proxied).env.CODEX_OSS_BASE_URL).toBe(proxied('ollama'));
      expect(inner.routes).toEqual(outer.routes);
    },
  );
});

describe('managed settings', () => {
  test.each([
    ['managed_config.toml', 'openai_base_url = "https://corp.test/v1"'],
    ['requirements.toml', `model_provider = "corp"\n${provider('corp', 'https://corp.test/v1')}`],
  ])('a URL fixed by %s stops the run, and the error names the file', async (file, text) => {
    const { plan, write } = await setUp();
    write(`etc/${file}`, text);

    await expect(plan()).rejects.toMatchObject({ ...REFUSED, message: expect.stringContaining(file) });
  });

  test('a fixed URL for a provider that is not selected only leaves that one out', async () => {
    const { plan, write } = await setUp();
    write('etc/managed_config.toml', provider('corp', 'https://corp.test/v1'));

    expect(Object.keys((await plan()).routes)).toEqual(['openai']);
  });

  test("a cloud bundle's provider is the upstream, and its token is not cached", async () => {
    const { plan, read, write, answers, simulator, cached } = await setUp({ login: 'chatgpt' });
    const contents = `model_provider = "corp"\n${provider('corp', `${simulator.origin}/corp`)}experimental_bearer_token = "MARKER"`;
    answers['/config/bundle'] = { config_toml: { enterprise_managed: [{ id: 'a', name: 'A', contents }] } };
    write('codex/auth.json', enterpriseLogin(read('codex/auth.json')));

    expect(selectedUrl(await plan())).toBe(`${simulator.origin}/corp/responses`);
    expect(cached()).toContain('/corp');
    expect(cached()).not.toContain('MARKER');
  });

  test('a provider that a cloud bundle requires stops the run', async () => {
    const { plan, read, write, answers, simulator } = await setUp({ login: 'chatgpt' });
    const contents = `model_provider = "corp"\n${provider('corp', `${simulator.origin}/corp`)}`;
    answers['/config/bundle'] = {
      requirements_toml: { enterprise_managed: [{ id: 'a', name: 'A', contents }] },
    };
    write('codex/auth.json', enterpriseLogin(read('codex/auth.json')));

    await expect(plan()).rejects.toMatchObject({
      ...REFUSED,
      message: expect.stringContaining('requirements'),
    });
  });

  test('a cloud bundle that cannot be fetched stops the run', async () => {
    const { plan, read, write } = await setUp({ login: 'chatgpt' });
    write('codex/auth.json', enterpriseLogin(read('codex/auth.json')));

    await expect(plan()).rejects.toMatchObject(REFUSED);
  });
});

describe('data residency', () => {
  test.each([
    ['us', { 'x-openai-account-routing-override': 'us' }],
    ['NO_CONSTRAINT', undefined],
  ])("the ChatGPT upstream moves to the workspace's origin, with region %s", async (region, headers) => {
    const { plan, answers, dropBaseUrl } = await setUp({ login: 'chatgpt' });
    dropBaseUrl();
    answers['/accounts/check'] = workspace('https://region.test', region);
    const upstream = (await plan()).routes.openai?.chatgptUpstream;

    expect(upstream?.baseUrl).toBe('https://region.test/backend-api/codex');
    expect(upstream?.headers).toEqual(headers);
  });

  test("a gateway on another origin is not the workspace's", async () => {
    const { plan, answers } = await setUp({ login: 'chatgpt' });
    answers['/accounts/check'] = workspace('https://region.test', 'us');
    const launch = await plan(['exec', '-c', 'openai_base_url=https://gateway.test/backend-api/codex']);

    expect(selectedUrl(launch)).toBe('https://gateway.test/backend-api/codex/responses');
  });

  test('a failed look-up stops only a run that depends on it', async () => {
    const { plan, dropBaseUrl } = await setUp({ login: 'chatgpt', provider: 'custom' });
    dropBaseUrl();
    const onOpenai = ['exec', '-c', 'model_provider=openai'];

    await expect(plan(onOpenai)).rejects.toMatchObject({
      ...REFUSED,
      message: expect.stringContaining('region'),
    });
    expect(Object.keys((await plan()).routes)).toEqual(['local']);
    expect(selectedUrl(await plan(onOpenai, { CODEX_API_KEY: 'sk-env' }))).toBe(
      `${DEFAULT_UPSTREAMS.apiKey}/responses`,
    );
  });

  test('a config that Codex rejects during the look-up is left for Codex to report', async () => {
    const { plan, dropBaseUrl } = await setUp({ login: 'chatgpt', settings: 'sandbox_mode = "none"' });
    dropBaseUrl();

    expect((await plan()).routes).toEqual({});
  });

  test('a flag that mends such a config does not let the run go unrecorded', async () => {
    const { plan, dropBaseUrl } = await setUp({ login: 'chatgpt', settings: 'sandbox_mode = "none"' });
    dropBaseUrl();

    await expect(plan(['exec', '-c', 'sandbox_mode=read-only'])).rejects.toMatchObject(REFUSED);
  });

  test('a warm plan starts nothing, and a new login is looked up afresh', async () => {
    const { plan, answers, dropBaseUrl, read, write, cached } = await setUp({
      login: 'chatgpt',
      secret: 'MARKER',
    });
    dropBaseUrl();
    answers['/accounts/check'] = workspace('https://first.test', 'us');
    const cold = await plan();

    write('starts', '');
    answers['/accounts/check'] = workspace('https://second.test', 'us');
    expect(await plan()).toMatchObject({ routes: cold.routes, windows: cold.windows });
    expect(read('starts')).toBe('');
    expect(cached()).not.toContain('MARKER');

    write('codex/auth.json', `${read('codex/auth.json')}\n`);
    expect(selectedUrl(await plan())).toContain('second.test');
  });
});

describe('context windows', () => {
  test("the server's list is laid over the bundled one", async () => {
    const { plan, write } = await setUp();
    expect((await plan()).windows).toMatchObject({ byModel: { 'gpt-5.5': 258_400 }, otherwise: null });

    const models = [{ slug: 'gpt-5.5', context_window: 100_000, effective_context_window_percent: 90 }];
    write('codex/models_cache.json', JSON.stringify({ models }));
    expect((await plan()).windows.byModel['gpt-5.5']).toBe(90_000);
  });

  test("a configured window holds for every model, up to that model's limit", async () => {
    const { plan, write } = await setUp();
    write('project/.codex/config.toml', 'model_context_window = 100000');

    expect((await plan()).windows).toMatchObject({ byModel: { 'gpt-5.5': 95_000 }, otherwise: 95_000 });
    expect((await plan(['-c', 'model_context_window=400000'])).windows).toMatchObject({
      byModel: { 'gpt-5.5': 258_400 },
      otherwise: 258_400,
    });
  });

  test('a damaged cache is made again', async () => {
    const { plan, write, codexHome } = await setUp();
    const { windows } = await plan();
    for (const name of readdirSync(join(codexHome, '../cache'))) write(`cache/${name}`, '{"key":');

    expect((await plan()).windows).toEqual(windows);
  });
});
