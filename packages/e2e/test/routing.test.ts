import { execFileSync } from 'node:child_process';
import { appendFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { resumeArguments } from '@blackbox/cli/codex/resume';
import { runs, says } from '@blackbox/simulator/reply';
import { type Simulator, type SimulatorOptions, startSimulator } from '@blackbox/simulator/server';
import { story } from '@blackbox/simulator/story';
import { describe, expect, onTestFinished, test } from 'vitest';
import { BLACKBOX, type Call, CODEX_VERSIONS, type Rig, startRig } from './fixtures/rig.ts';

const HELLO = () => story([says('Hello.')]);
const LOCAL_SERVER_ANSWERS = {
  '/api/version': { version: '0.20.0' },
  '/api/tags': { models: [{ name: 'gpt-oss:20b' }] },
  '/v1/models': { data: [{ id: 'openai/gpt-oss-20b' }] },
};

async function startUpstream(answer: string, options?: SimulatorOptions): Promise<Simulator> {
  const simulator = await startSimulator(story([says(answer)]), options);
  onTestFinished(() => simulator.close());
  return simulator;
}

const configPath = (rig: Rig): string => join(rig.codexHome, 'config.toml');
const lastRequest = ({ requests }: Simulator) => requests.findLast(({ kind }) => kind === 'user');

function defineProvider(rig: Rig, id: string, url: string, more = ''): void {
  appendFileSync(
    configPath(rig),
    `\n[model_providers."${id}"]\nname = "Other"\nbase_url = "${url}"\n${more}\n`,
  );
}

/** Runs Codex through Blackbox, and checks that `upstream` served its prompt and that the run recorded it. */
async function expectRouted(rig: Rig, upstream: Simulator, args: string[], call?: Call): Promise<void> {
  const earlier = upstream.requests.length;
  const result = await rig.blackbox(['run', 'codex', ...args], call);
  expect(result.code, result.stderr).toBe(0);

  const runId = rig.stored('runs').at(-1).id;
  const served = upstream.requests.slice(earlier).filter(({ kind }) => kind === 'user');
  const recorded = rig.stored('turns').filter((turn) => turn.run_id === runId);
  expect(served).not.toEqual([]);
  expect(recorded).toHaveLength(upstream.requests.length - earlier);
  expect(recorded.findLast((turn) => turn.purpose === 'user')).toMatchObject({
    status: 'completed',
    url: expect.stringContaining(upstream.origin),
  });
}

/** The payloads of one kind of line, from Codex's own session files. */
function sessionLines(rig: Rig, type: string) {
  const folder = join(rig.codexHome, 'sessions');
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => name.endsWith('.jsonl'))
    .flatMap((name) => readFileSync(join(folder, name), 'utf8').trim().split('\n'))
    .map((line) => JSON.parse(line))
    .filter((line) => line.type === type)
    .map((line) => line.payload);
}

/** A certificate for 127.0.0.1, and the file of the authority that signed it. */
function makeCertificate(folder: string): { tls: { key: string; cert: string }; caFile: string } {
  const openssl = (line: string) =>
    execFileSync('openssl', line.split(' '), { cwd: folder, stdio: 'ignore' });
  const newKey = 'req -newkey rsa:2048 -nodes';
  writeFileSync(join(folder, 'extensions'), 'subjectAltName=IP:127.0.0.1');
  openssl(`${newKey} -x509 -subj /CN=authority -keyout ca.key -out ca.pem`);
  openssl(`${newKey} -subj /CN=server -keyout key.pem -out request.pem`);
  openssl(
    'x509 -req -sha256 -in request.pem -CA ca.pem -CAkey ca.key -set_serial 1 -extfile extensions -out cert.pem',
  );

  const read = (name: string): string => readFileSync(join(folder, name), 'utf8');
  return { tls: { key: read('key.pem'), cert: read('cert.pem') }, caFile: join(folder, 'ca.pem') };
}

describe.each(CODEX_VERSIONS)('Codex %s', (codexVersion) => {
  test('a ChatGPT login keeps its account, and CODEX_API_KEY beats it', async () => {
    const rig = await startRig(HELLO(), { codexVersion, login: 'chatgpt' });

    await expectRouted(rig, rig.simulator, ['exec', 'Hi']);
    expect(lastRequest(rig.simulator)?.headers['chatgpt-account-id']).toBe('acct');

    await expectRouted(rig, rig.simulator, ['exec', 'Hi'], { env: { CODEX_API_KEY: 'sk-env' } });
    expect(lastRequest(rig.simulator)?.headers.authorization).toBe('Bearer sk-env');
    expect(lastRequest(rig.simulator)?.headers['chatgpt-account-id']).toBeUndefined();
  });

  test('a profile selects a provider with a dot in its id, and its path, query and key arrive', async () => {
    const rig = await startRig(HELLO(), { codexVersion });
    const other = await startUpstream('Other.', { basePath: '/team/api' });
    defineProvider(
      rig,
      'my.gateway',
      `${other.origin}/team/api/`,
      'env_key = "KEY"\nquery_params = { v = "1" }',
    );
    writeFileSync(join(rig.codexHome, 'work.config.toml'), '\uFEFFmodel_provider = "my.gateway"\r\n');

    await expectRouted(rig, other, ['exec', '--profile', 'work', 'Hi'], { env: { KEY: 'sk-own' } });
    expect(lastRequest(other)).toMatchObject({
      url: '/team/api/responses?v=1',
      headers: { authorization: 'Bearer sk-own' },
    });
    expect(sessionLines(rig, 'session_meta')).toMatchObject([{ model_provider: 'my.gateway' }]);
  });

  test("the user's own -c flags name the upstream, wherever they stand", async () => {
    const rig = await startRig(HELLO(), { codexVersion });
    const other = await startUpstream('Other.');
    const url = ['-c', `openai_base_url=${other.url}`];
    const provider = [
      '-c',
      `model_providers={"a.b"={name="A",base_url="${other.url}"}}`,
      '-c',
      'model_provider=a.b',
    ];

    await expectRouted(rig, other, [...url, 'exec', 'Hi']);
    await expectRouted(rig, other, ['exec', 'resume', '--last', 'Hi', ...url]);
    await expectRouted(rig, other, ['exec', ...provider, 'Hi']);
    await expectRouted(rig, rig.simulator, ['exec', '-c', 'model=gpt-5.5', 'Hi']);
  });

  test('-c flags on both sides of `exec` mean what they mean to this version alone', async () => {
    const rig = await startRig(HELLO(), { codexVersion });
    const other = await startUpstream('Other.');
    const args = ['-c', `openai_base_url=${other.url}`, 'exec', '-c', 'model=gpt-5.5', 'Hi'];

    const alone = await rig.codex(args);
    await expectRouted(rig, alone.stdout.includes('Other.') ? other : rig.simulator, args);
  });

  test.each(['ollama', 'lmstudio'])('--oss reaches %s, and so do its start-up checks', async (id) => {
    const rig = await startRig(HELLO(), { codexVersion });
    const local = await startUpstream('Local.', { answers: LOCAL_SERVER_ANSWERS });
    const args = ['exec', '--oss', '--local-provider', id, 'Hi'];
    const call = { env: { CODEX_OSS_BASE_URL: local.url } };
    const takePaths = () => new Set(local.calls.splice(0).map(({ url }) => url));

    await rig.codex(args, call);
    const pathsAlone = takePaths();
    await expectRouted(rig, local, args, call);
    expect(takePaths()).toEqual(pathsAlone);
  });

  test('a provider that Codex takes for Azure is still taken for Azure', async () => {
    const rig = await startRig(HELLO(), { codexVersion });
    defineProvider(rig, 'cloud', `${rig.simulator.origin}/team.openai.azure.test/openai`);
    const args = ['exec', '-c', 'model_provider=cloud', 'Hi'];

    await rig.codex(args);
    const storedAlone = lastRequest(rig.simulator)?.body.store;
    await expectRouted(rig, rig.simulator, args);
    expect(lastRequest(rig.simulator)?.body.store).toBe(storedAlone);
  });

  test('one session passes in and out of Blackbox with its provider, history and config unchanged', async () => {
    const rig = await startRig(HELLO(), { codexVersion });
    const config = readFileSync(configPath(rig), 'utf8');

    await expectRouted(rig, rig.simulator, ['exec', 'First prompt']);
    await rig.codex(['exec', 'resume', '--last', 'Second prompt']);
    await expectRouted(rig, rig.simulator, ['exec', 'resume', '--last', 'Third prompt']);

    expect(lastRequest(rig.simulator)?.text).toMatch(/First prompt.*Second prompt.*Third prompt/s);
    expect(sessionLines(rig, 'session_meta')).toMatchObject([{ model_provider: 'openai' }]);
    expect(readFileSync(configPath(rig), 'utf8')).toBe(config);
  });

  test('resumed arguments keep the sandbox, the model and the folder', async () => {
    const rig = await startRig(HELLO(), { codexVersion, settings: 'sandbox_mode = "workspace-write"' });
    mkdirSync(join(rig.project, 'app'));
    const args = ['exec', '-s', 'read-only', 'Hi', '-m', 'small', '-C', 'app'];

    await expectRouted(rig, rig.simulator, args);
    await expectRouted(rig, rig.simulator, resumeArguments(args, rig.turns()[0].session_id), {
      input: 'Again',
    });

    const context = { model: 'small', cwd: join(rig.project, 'app'), sandbox_policy: { type: 'read-only' } };
    expect(sessionLines(rig, 'turn_context')).toMatchObject([context, context]);
    expect(sessionLines(rig, 'session_meta')).toHaveLength(1);
  });

  test.each([[[]], [['-c', 'model_context_window=100000']]])(
    "the recorded context window is Codex's own, with flags %j",
    async (flags) => {
      const rig = await startRig(HELLO(), { codexVersion });
      await expectRouted(rig, rig.simulator, ['exec', ...flags, 'Hi']);

      const started = sessionLines(rig, 'event_msg').find(({ type }) => type === 'task_started');
      expect(rig.turns()[0].context_window).toBe(started.model_context_window);
    },
  );

  test('a data-residency workspace is reached as this version alone reaches it', async () => {
    const answers: Record<string, unknown> = {};
    const rig = await startRig(HELLO(), { codexVersion, login: 'chatgpt', simulator: { answers } });
    const { tls, caFile } = makeCertificate(rig.root);
    const region = await startUpstream('Regional.', { tls });
    answers['/accounts/check'] = {
      accounts: [{ id: 'acct', workspace_backend_origin: region.origin, account_routing_override: 'us' }],
    };
    const args = ['exec', '-c', `openai_base_url=${rig.simulator.origin}/backend-api/codex`, 'Hi'];
    const call = { env: { CODEX_CA_CERTIFICATE: caFile, NO_PROXY: '127.0.0.1' } };
    const [upstream, header] = codexVersion === 'newest' ? [region, 'us'] : [rig.simulator, undefined];

    await rig.codex(args, call);
    await expectRouted(rig, upstream, args, call);

    const seen = upstream.requests
      .filter(({ kind }) => kind === 'user')
      .map(({ url, headers }) => [url, headers['x-openai-account-routing-override']]);
    const expected = ['/backend-api/codex/responses', header];
    expect(seen).toEqual([expected, expected]);
  });
});

test('several runs at once each reach their own upstream', async () => {
  const rig = await startRig(HELLO());
  const names = ['One.', 'Two.', 'Three.'];
  const upstreams = await Promise.all(names.map((name) => startUpstream(name)));

  const results = await Promise.all(
    upstreams.map(({ url }) => rig.exec([], ['-c', `openai_base_url=${url}`, 'Hi'])),
  );

  expect(results.map(({ stdout }) => stdout.trim())).toEqual(names);
  expect(new Set(rig.turns().map((turn) => turn.run_id)).size).toBe(3);
});

test('a run started inside another is recorded once, as its own', async () => {
  const args = ['exec', '--oss', '--local-provider', 'ollama', '--sandbox', 'danger-full-access'];
  let innerCommand = '';
  const outer = story([() => runs(innerCommand), says('Outer done.')]);
  const rig = await startRig(
    (request) => (request.text.includes('"text":"Inner"') ? says('Done.') : outer(request)),
    {
      simulator: { answers: LOCAL_SERVER_ANSWERS },
    },
  );
  innerCommand = `PATH='${rig.env.PATH}' node '${BLACKBOX}' run codex ${args.join(' ')} Inner </dev/null`;

  const result = await rig.blackbox(['run', 'codex', ...args, 'Outer'], {
    env: { CODEX_OSS_BASE_URL: rig.simulator.url },
  });

  expect(result.code, result.stderr).toBe(0);
  expect(rig.turns().map((turn) => turn.url)).toEqual(Array(3).fill(`${rig.simulator.url}/responses`));
  expect(new Set(rig.turns().map((turn) => turn.run_id)).size).toBe(2);
});

test("the run's HTTP_PROXY carries the upstream leg, and not Codex's own", async () => {
  const rig = await startRig(HELLO());
  const outbound = await startUpstream('Through the proxy.');
  const upstream = await startUpstream('Direct.');
  defineProvider(rig, 'far', upstream.url);

  const result = await rig.exec([], ['-c', 'model_provider=far', 'Hi'], {
    env: { HTTP_PROXY: outbound.origin },
  });

  expect(result.stdout).toBe('Through the proxy.\n');
  expect(outbound.requests.map(({ url }) => url)).toEqual([`${upstream.url}/responses`]);
  expect(rig.turns()).toHaveLength(1);
});

test('a workspace whose region cannot be found is sent nothing', async () => {
  const rig = await startRig(HELLO(), { login: 'chatgpt' });
  const result = await rig.exec(
    [],
    ['-c', `openai_base_url=${rig.simulator.origin}/backend-api/codex`, 'Hi'],
  );

  expect(result).toMatchObject({ code: 125, stderr: expect.stringContaining('region') });
  expect(rig.simulator.requests).toEqual([]);
});

test.each(['model = ', 'sandbox_mode = "none"', 'model_provider = "absent"'])(
  'Codex itself reports the config fault in `%s`',
  async (settings) => {
    const rig = await startRig(HELLO(), { settings });
    const alone = await rig.codex(['exec', 'Hi']);
    const result = await rig.blackbox(['run', 'codex', 'exec', 'Hi']);

    expect(alone.code).toBe(1);
    expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(alone.stderr) });
  },
);
