import { appendFileSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import http from 'node:http';
import { join } from 'node:path';
import { managedConfig } from '@blackbox/cli/doctor/checks/managed-config';
import { readSetup } from '@blackbox/cli/doctor/codex-setup';
import { says } from '@blackbox/simulator/reply';
import { startSimulator } from '@blackbox/simulator/server';
import { story } from '@blackbox/simulator/story';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { makeCertificates, startOutboundProxy } from './fixtures/network.ts';
import { type Call, CODEX_VERSIONS, freePort, type Rig, type RigOptions, startRig } from './fixtures/rig.ts';
import { listen } from './fixtures/wire.ts';

const SECRET = 'sk-canary-5f1d9c27e0b34a68';

function startDoctorRig(options: RigOptions = {}) {
  const env = { DOCKER_HOST: 'unix:///dev/null/absent.sock' };
  return startRig(story([says('Done.')]), { secret: SECRET, env, ...options });
}

/** Each check as one line of text, by name. Whatever is asked, no secret shows and no turn is spent. */
async function doctor(rig: Rig, args: string[] = [], env: Call['env'] = {}) {
  const { stdout, stderr, code } = await rig.blackbox(['doctor', '--json', ...args], { env });
  const { checks, ok } = JSON.parse(stdout);

  expect(stdout + stderr).not.toContain(SECRET.slice(-5));
  expect(rig.simulator.requests).toEqual([]);
  expect(code).toBe(ok ? 0 : 1);
  return Object.fromEntries(
    checks.map(({ name, status, detail, fix }) => [name, `${status}: ${detail}${fix ? ` Fix: ${fix}` : ''}`]),
  );
}

const baseUrl = (url: string) => ['-c', `openai_base_url="${url}"`];

describe('the login', () => {
  test.each([
    ['apikey', 'ok: Signed in with an API key.'],
    ['chatgpt', 'ok: Signed in with ChatGPT.'],
  ])('%s is named, the URL answers, and the probe carries no credential', async (login, expected) => {
    const rig = await startDoctorRig({ login });

    const checks = await doctor(rig);

    expect(checks).toMatchObject({
      login: expected,
      upstream: `ok: ${rig.simulator.url}/responses answers.`,
    });
    expect(Object.values(checks).filter((line) => /^(warning|failed)/.test(line))).toEqual([]);
    expect(JSON.stringify(rig.simulator.calls)).not.toContain(SECRET);
  });

  test.each(CODEX_VERSIONS)(
    'a stored key, and the variable that beats it, are seen with Codex %s',
    async (codexVersion) => {
      const rig = await startDoctorRig({ codexVersion });

      expect(await doctor(rig, [], { CODEX_API_KEY: SECRET })).toMatchObject({
        login: 'ok: Signed in with an API key.',
        'key-override': expect.stringMatching(/^warning: CODEX_API_KEY/),
      });
    },
  );

  test("none is named, and so is a provider's key that is not exported", async () => {
    const rig = await startDoctorRig({ provider: 'custom', tables: 'env_key = "GATEWAY_KEY"' });
    rmSync(join(rig.codexHome, 'auth.json'));
    const keyForName = ['-c', `model_providers.local.env_key="${SECRET}"`];

    expect((await doctor(rig, ['-c', 'model_provider="openai"'])).login).toMatch(
      /not signed in.*codex login/,
    );
    expect((await doctor(rig)).login).toMatch(/^failed.*GATEWAY_KEY, which is not set/);
    expect((await doctor(rig, [], { GATEWAY_KEY: SECRET })).login).toBe('ok: A key from GATEWAY_KEY.');
    expect((await doctor(rig, keyForName)).login).toMatch(/^failed.*not to the key/);
  });

  test.each([
    ['CODEX_API_KEY', true],
    ['OPENAI_API_KEY', false],
  ])('%s is a warning exactly when Codex sends it in place of the login', async (variable, overrides) => {
    const rig = await startDoctorRig({ login: 'chatgpt', secret: 'stored' });
    const env = { [variable]: SECRET };

    const checks = await doctor(rig, [], env);
    await rig.codex(['exec', 'Go.'], { env });

    expect(checks['key-override']).toMatch(overrides ? /^warning: CODEX_API_KEY/ : /^ok/);
    expect(rig.simulator.requests[0].headers.authorization.includes(SECRET)).toBe(overrides);
  });
});

describe("Codex's config", () => {
  test('wire_api = "chat" fails, though its provider is not in use', async () => {
    const rig = await startDoctorRig({ tables: '[model_providers.old]\nname = "Old"\nwire_api = "chat"' });

    expect((await doctor(rig))['wire-api']).toMatch(/^failed.*model_providers\.old.*wire_api = "responses"/);
  });

  test('a bad value, an undefined provider and a file that is not TOML each fail once', async () => {
    const rig = await startDoctorRig({ settings: `model_context_window = "${SECRET}"` });
    expect((await doctor(rig))['codex-config']).toMatch(/^failed.*config\.toml:\d+.*invalid type/);
    expect((await doctor(rig, ['-c', 'model_provider="gone"']))['codex-config']).toMatch(/^failed.*"gone"/);

    appendFileSync(join(rig.codexHome, 'config.toml'), `token = "${SECRET}`);

    expect(await doctor(rig)).toMatchObject({
      'codex-config': expect.stringMatching(/^failed.*cannot be read as TOML/),
      upstream: expect.stringMatching(/^skipped/),
    });
  });

  test('a base URL that an administrator has fixed fails, naming the file', async () => {
    const rig = await startDoctorRig();
    const system = join(rig.root, 'etc');
    mkdirSync(system);
    writeFileSync(join(system, 'managed_config.toml'), `openai_base_url = "${rig.simulator.url}"`);
    for (const [name, value] of Object.entries(rig.env)) vi.stubEnv(name, value);
    onTestFinished(() => void vi.unstubAllEnvs());

    expect(await managedConfig.run({ codex: () => readSetup([], { systemFolder: system }) })).toMatchObject({
      status: 'failed',
      detail: expect.stringContaining(`${system}/managed_config.toml fixes the base URL of "openai"`),
    });
  });

  test('`config codex` prints none of the secrets in the flags and variables that it repeats', async () => {
    const rig = await startDoctorRig();
    const provider = `{name="x",base_url="${rig.simulator.url}",http_headers={X-Key="${SECRET}"}}`;
    const args = ['config', 'codex', '-c', `model_providers={"my.gateway"=${provider}}`];
    const env = { CODEX_OSS_BASE_URL: `http://me:${SECRET}@127.0.0.1:${rig.simulator.port}/v1` };

    for (const format of [[], ['--json']]) {
      const { stdout } = await rig.blackbox([...args, ...format], { env });
      expect(stdout).toMatch(/X-Key.*redacted/);
      expect(stdout).not.toContain(SECRET);
    }
  });
});

describe('the upstream', () => {
  test.each([
    ['', /^failed.*Try adding \/v1/],
    ['/v1/v1', /^failed.*Remove the doubled \/v1/],
    ['/v1/responses', /^failed.*Remove \/responses/],
    ['/elsewhere', /^warning.*neither it nor the list of models/],
  ])('a base URL whose path is "%s" is corrected', async (path, expected) => {
    const rig = await startDoctorRig({ simulator: { basePath: '/v1' } });
    const url = `http://me:${SECRET}@127.0.0.1:${rig.simulator.port}${path}`;

    expect((await doctor(rig, baseUrl(url))).upstream).toMatch(expected);
  });

  test('a server that answers 200 to unknown paths does not hide a missing /v1', async () => {
    const rig = await startDoctorRig();
    const server = http.createServer(({ url }, response) =>
      response.end(url === '/v1/models' ? '{"data":[]}' : '{"error":"Unexpected endpoint or method."}'),
    );
    const origin = `http://127.0.0.1:${await listen(server)}`;

    expect((await doctor(rig, baseUrl(origin))).upstream).toMatch(/^failed.*Try adding \/v1/);
    expect((await doctor(rig, baseUrl(`${origin}/v1`))).upstream).toMatch(/^ok/);
  });

  test('a closed port fails, and a local server behind a proxy is a warning', async () => {
    const rig = await startDoctorRig();
    const closed = `http://127.0.0.1:${await freePort()}`;

    expect((await doctor(rig, baseUrl(`${closed}/v1`))).upstream).toMatch(/^failed.*ECONNREFUSED/);
    expect(await doctor(rig, [], { HTTP_PROXY: closed })).toMatchObject({
      'proxy-variables': expect.stringMatching(/^warning.*Add 127.0.0.1 to NO_PROXY/),
      upstream: expect.stringMatching(/^failed.*through HTTP_PROXY/),
    });
  });

  test("the probe takes the run's own proxy and certificates", async () => {
    const rig = await startDoctorRig();
    const { tls, caFile } = makeCertificates('DNS:models.test');
    const model = await startSimulator(story([]), { tls });
    onTestFinished(model.close);
    const proxy = await startOutboundProxy(model.port);
    const HTTPS_PROXY = proxy.url.replace('p%40ss', SECRET);
    const through = (env: Call['env']) =>
      doctor(rig, baseUrl('https://models.test/v1'), { HTTPS_PROXY, ...env });

    expect(await through({ SSL_CERT_FILE: caFile })).toMatchObject({
      'proxy-variables': expect.stringMatching(/^ok.*through HTTPS_PROXY.*trusting SSL_CERT_FILE/),
      upstream: 'ok: https://models.test/v1/responses answers.',
    });
    expect(await through({ SSL_CERT_FILE: join(rig.root, 'absent.pem') })).toMatchObject({
      'proxy-variables': expect.stringMatching(/^failed: SSL_CERT_FILE/),
    });
    expect((await through({})).upstream).toMatch(/^failed: TLS to.*CODEX_CA_CERTIFICATE/);
    expect((await through({ HTTPS_PROXY: `http://me:${SECRET}/@127.0.0.1` }))['proxy-variables']).toMatch(
      /^failed/,
    );
  });
});

describe('the context window', () => {
  const other = { name: 'other', id: 'other', context_length: 8, loaded_context_length: 8, max_model_len: 8 };

  test.each([
    ['llama.cpp', { '/props': { default_generation_settings: { n_ctx: 32_768 } } }],
    ['Ollama', { '/api/ps': { models: [other, { name: 'qwen:latest', context_length: 32_768 }] } }],
    ['LM Studio', { '/api/v0/models': { data: [other, { id: 'qwen', loaded_context_length: 32_768 }] } }],
    ['vLLM', { '/v1/models': { data: [other, { id: 'qwen', max_model_len: 32_768 }] } }],
  ])('%s with less than Codex believes is named, until the fix is applied', async (name, answers) => {
    const rig = await startDoctorRig({ provider: 'custom', simulator: { answers } });

    const before = await doctor(rig, ['-m', 'qwen']);
    const after = await doctor(rig, ['-m', 'qwen', '-c', 'model_context_window=32768']);

    expect(before['context-window']).toMatch(/^warning: Codex does not know qwen.*model_context_window/);
    expect(before['local-context']).toMatch(new RegExp(`^warning: ${name}.*258,400.*window = 32768`));
    expect([after['context-window'], after['local-context']]).toEqual([
      'ok: Codex works to 31,129 tokens with qwen.',
      expect.stringMatching(/^ok/),
    ]);
  });

  test("Ollama's default is too small for Codex, under --oss with no model named", async () => {
    const answers = { '/api/ps': { models: [{ name: 'gpt-oss:20b', context_length: 4096 }] } };
    const rig = await startDoctorRig({ simulator: { answers } });

    const checks = await doctor(rig, ['--oss'], { CODEX_OSS_BASE_URL: rig.simulator.url });

    expect(checks['local-context']).toMatch(/^failed: Ollama.*4,096.*OLLAMA_CONTEXT_LENGTH/);
  });
});
