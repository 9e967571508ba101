import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { refuses, runs, says } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import { expect, test } from 'vitest';
import { type Rig, startRig, TRANSPORTS } from './fixtures/rig.ts';

const KEY = `ghp_${'zebra4'.repeat(6)}`;
const TWO_TURNS = () => story([runs('true'), says('Done.')]);

async function captured(rig: Rig, args?: string[], flags: string[] = []) {
  const file = join(rig.root, 'receipt.json');
  const result = await rig.exec(['--capture', '--receipt', file, ...flags], args);
  const receipt = JSON.parse(readFileSync(file, 'utf8'));
  return { ...result, receipt, capture: receipt.capture };
}

function filesIn(folder: string) {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .sort()
    .map((name) => ({ name, stats: statSync(join(folder, name)) }))
    .filter(({ stats }) => stats.isFile())
    .map((file) => ({ ...file, text: readFileSync(join(folder, file.name), 'utf8') }));
}

function documents(folder: string, side: string) {
  const files = filesIn(folder).filter(({ name }) => new RegExp(`^\\d+\\.${side}\\.json$`).test(name));
  return files.map(({ text }) => JSON.parse(text));
}

function holding(folder: string, text: string | RegExp) {
  return filesIn(folder).flatMap((file) => (file.text.match(text) ? file.name : []));
}

const cases = ['apikey', 'chatgpt'].flatMap((login) => TRANSPORTS.map((transport) => [login, transport]));

test.each(cases)(
  'each turn is a readable pair with no credential, with %s over %s',
  async (login, transport) => {
    const framing = { gzip: true };
    const scenario = story([
      runs(`printf 'visible\\n%s\\n' "\n${KEY}"; cat "$CODEX_HOME/auth.json"`, { framing }),
      ({ headers }) =>
        says(`You are ${headers.authorization.slice(7)} here`, {
          framing,
          deltas: 3,
          headers: { 'set-cookie': 'id=zebracookie' },
        }),
    ]);
    const websocket = transport === 'sse' ? 426 : 'accept';
    const rig = await startRig(scenario, { login, secret: 'zebralogin', simulator: { websocket } });

    const { code, stdout, stderr, receipt, capture } = await captured(rig, ['Mind the okapi.']);

    expect([code, stdout]).toEqual([0, expect.stringContaining('zebralogin')]);
    expect(rig.simulator.requests.at(-1).text).toMatch(/ghp_zebra.*auth_mode.*zebralogin/);
    const folder = join(rig.home, 'captures', receipt.run_id);
    expect(capture).toEqual({ folder, pairs: 2, missing: 0, cut: 0, problems: [] });
    expect(stderr).toContain(`Captured 2 turns in ${folder}`);
    expect((await rig.json('postmortem')).captures).toEqual([folder]);

    const [requests, responses] = [documents(folder, 'request'), documents(folder, 'response')];
    for (const side of [requests, responses])
      expect(side.map(({ turn_id }) => turn_id)).toEqual(rig.turns().map(({ id }) => id));
    expect(requests[0]).toMatchObject({ transport, headers: { authorization: '[redacted]' } });
    expect(JSON.stringify(requests[0].body.input)).toContain('Mind the okapi.');
    expect(JSON.stringify(requests[1].body.input.at(-1))).toMatch(/visible.*\[redacted\].*auth_mode/);
    expect(responses[1].events).toContainEqual(
      expect.objectContaining({ deltas: 3, delta: 'wörd '.repeat(3) }),
    );
    expect(JSON.stringify(responses[1].events)).toContain('You are [redacted] here');

    expect(holding(rig.home, /zebra|eyJ\w{12}/)).toEqual([]);
    expect(holding(rig.home, 'okapi').filter((name) => !name.startsWith('captures/'))).toEqual([]);
    expect([folder, join(folder, '..')].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o700]);
    expect(new Set(filesIn(folder).map(({ stats }) => stats.mode & 0o777))).toEqual(new Set([0o600]));
  },
);

test('a refusal is kept as its body, and a request that the guard refused is not kept', async () => {
  const scenario = story([refuses(500, { message: 'Try later' }), runs('true')]);
  const rig = await startRig(scenario, { transport: 'sse' });

  const { code, capture } = await captured(rig, undefined, ['--max-turns', '2']);

  expect([code, capture]).toMatchObject([12, { pairs: 2, missing: 0 }]);
  expect(filesIn(capture.folder)).toHaveLength(4);
  expect(documents(capture.folder, 'response')[0]).toMatchObject({
    status: 'failed',
    http_status: 500,
    body: { error: { message: 'Try later' } },
  });
});

test('each cap, and a folder that cannot be written, is loud and costs the run nothing', async () => {
  const rig = await startRig(story([says('Done.')]), { transport: 'sse' });
  async function runWith(config: string, problem: string) {
    await rig.blackbox(['down']);
    rig.configure(config);
    const { code, stdout, stderr, capture } = await captured(rig);
    expect([code, stdout]).toEqual([0, 'Done.\n']);
    const log = readFileSync(join(rig.home, 'recorder.log'), 'utf8');
    for (const text of [stderr, log, capture.problems.join(), (await rig.blackbox(['postmortem'])).stdout])
      expect(text).toContain(problem);
    return capture;
  }

  const cut = await runWith('[capture]\nmax_pair = "8KB"', 'a pair may take 8 KB');
  expect(cut).toMatchObject({ pairs: 1, cut: 1 });
  const [request, response] = filesIn(cut.folder);
  expect(request).toMatchObject({
    name: expect.stringMatching(/\.cut$/),
    text: expect.stringMatching(/\[cut here\]\n$/),
  });
  expect(request.stats.size + response.stats.size).toBeLessThanOrEqual(8000);

  const full = await runWith('[capture]\nmax_pair = "8KB"\nmax_total = "10KB"', 'together may take 10 KB');
  expect(full).toMatchObject({ pairs: 0, missing: 1 });

  rmSync(join(rig.home, 'captures'), { recursive: true });
  writeFileSync(join(rig.home, 'captures'), '');
  expect(await runWith('', 'could not be written: ENOTDIR')).toMatchObject({ pairs: 0, missing: 1 });
});

test('a capture goes on after the recorder is killed, and keeps the request that was in flight', async () => {
  const never = new Promise(() => {});
  const rig = await startRig(story([runs('true'), says('Lost.', { holdUntil: never }), says('Done.')]));
  const root = join(rig.home, 'captures');
  const requests = () =>
    readdirSync(root, { recursive: true }).filter((name) => /\d\.request\.json$/.test(name));

  const running = captured(rig);
  await expect.poll(() => existsSync(root) && requests().length === 2 && rig.turns().length).toBe(2);
  process.kill(await rig.recorderPid(), 'SIGKILL');
  const { code, stderr, capture } = await running;

  expect([code, capture]).toMatchObject([0, { pairs: 2, missing: 1 }]);
  expect(stderr).toContain('Captured 2 of 3 turns');
  expect(requests()).toHaveLength(3);
});

test.each(TRANSPORTS)(
  'a cache miss shows its first difference to the owner alone, over %s',
  async (transport) => {
    const billed = (input: number, cached: number) => ({ tokens: { input, cached, output: 10 } });
    const scenario = story([
      runs('true', billed(80_000, 0)),
      says('One.', billed(82_000, 80_000)),
      says('Two.', billed(84_000, 0)),
    ]);
    const rig = await startRig(scenario, { transport });
    await captured(rig, ['Count the okapis.']);
    // The history that Codex sends on resuming is what its session file says.
    const sessions = join(rig.codexHome, 'sessions');
    for (const { name, text } of filesIn(sessions))
      writeFileSync(join(sessions, name), text.replaceAll('the okapis', 'the tapirs'));

    const { receipt } = await captured(rig, ['resume', '--last', 'Go on.']);

    const { findings } = await rig.json('postmortem');
    expect(findings.find(({ cause }) => cause === 'cache_miss').difference).toMatchObject({
      path: expect.stringMatching(/^input\[\d+\]\.content\[0\]\.text$/),
      before: 'Count the okapis.',
      after: 'Count the tapirs.',
    });
    expect((await rig.blackbox(['postmortem'])).stdout).toMatch(
      /Before: Count the okapis.\n +After: +Count the tapirs/,
    );
    for (const format of ['markdown', 'html']) {
      const { stdout } = await rig.blackbox(['postmortem', '--format', format]);
      expect(stdout).toContain('first differ in input');
      expect(stdout).not.toMatch(/okapi|tapir/);
    }
    expect(JSON.stringify(receipt)).not.toMatch(/okapi|tapir/);
    expect(holding(rig.home, /okapi|tapir/).filter((name) => !name.startsWith('captures/'))).toEqual([]);
  },
);

test('captures go with their runs in prune and retention, and a run without the flag leaves none', async () => {
  const rig = await startRig(TWO_TURNS());
  const root = join(rig.home, 'captures');
  await rig.exec();
  expect(existsSync(root)).toBe(false);

  const { receipt } = await captured(rig);
  for (const name of ['0'.repeat(24), 'my-notes']) {
    mkdirSync(join(root, name));
    utimesSync(join(root, name), 1, 1);
  }
  expect(await rig.json('prune', '--older-than', '1d')).toMatchObject({ runs: 0, captures: 1 });
  expect(await rig.json('prune', '--older-than', '1ms', '--dry-run')).toMatchObject({ captures: 1 });
  expect(readdirSync(root).sort()).toEqual([receipt.run_id, 'my-notes']);
  await rig.json('prune', '--older-than', '1ms');
  expect(readdirSync(root)).toEqual(['my-notes']);

  await captured(rig);
  expect(readdirSync(root)).toHaveLength(2);
  rig.configure('retention = "1ms"');
  await expect.poll(() => readdirSync(root)).toEqual(['my-notes']);
});
