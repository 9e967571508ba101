import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { hasInEnvironment, listProcesses } from '@blackbox/core/system/processes';
import { missesOf } from '@blackbox/simulator/drills/judge';
import { SESSION_DRILLS } from '@blackbox/simulator/drills/session';
import { story } from '@blackbox/simulator/story';
import { expect, onTestFinished, test } from 'vitest';
import { playDrill } from './fixtures/drill.ts';
import { BLACKBOX, type Rig, ROOT, startRig } from './fixtures/rig.ts';

// The rig's folders, ports and simulator stand for the user's real ones, which the demo must leave alone.

test("it plays ordinary work and the classic faults, and touches nothing of the user's", {
  timeout: 240_000,
}, async () => {
  const rig = await startRig(story([]));
  const kept = join(rig.root, 'kept records');
  const codexConfig = readFileSync(join(rig.codexHome, 'config.toml'), 'utf8');
  const env = { BLACKBOX_DISABLE: '1', BLACKBOX_UPSTREAM: rig.simulator.url, GIT_DIR: join(rig.root, 'git') };

  const result = await rig.blackbox(['demo', '--keep', kept], { env });

  expect(result.code, result.stdout + result.stderr).toBe(0);
  expect(result.stdout).toContain('do-nothing: expected empty_output, named empty_output');
  expect(result.stdout).toContain('17 of 17 scenarios went as expected.');
  expect(result.stdout + result.stderr).not.toContain('#code=');

  expect(rig.simulator.calls).toEqual([]);
  expect([rig.home, env.GIT_DIR].filter(existsSync)).toEqual([]);
  expect(readdirSync(rig.codexHome).sort()).toEqual(['auth.json', 'config.toml']);
  expect(readFileSync(join(rig.codexHome, 'config.toml'), 'utf8')).toBe(codexConfig);
  await expectClearedUp(rig);

  const read = async (...args: string[]) =>
    JSON.parse((await rig.blackbox([...args, '--json'], { env: { BLACKBOX_HOME: kept } })).stdout);
  const { runs } = await read('runs');
  const reportOf = (name: string) => read('postmortem', runs.find(({ label }) => label === name).session_id);
  expect(runs).toHaveLength(17);
  expect((await reportOf('review-in-parallel')).by_thread.map(({ totals }) => totals.turns)).toEqual([
    8, 4, 4, 4,
  ]);
  expect((await reportOf('long-migration')).by_purpose).toMatchObject([
    { purpose: 'user' },
    { purpose: 'compaction' },
  ]);
  expect(
    (await reportOf('fix-checkout')).tool_results.filter(({ program }) => program === 'node'),
  ).toMatchObject([{ failed: true }, { failed: false }]);
});

test('a Codex that does nothing, and exits 0, is a miss in every scenario', async () => {
  const rig = await startRig(story([]));

  const result = await rig.blackbox(['demo', '--json', 'release-notes', 'do-nothing', 'tool_loop'], {
    env: withCodex(rig, 'exit 0'),
  });

  expect(result.code).toBe(1);
  const missed = { passed: false, named: expect.arrayContaining(['no_evidence']) };
  expect(JSON.parse(result.stdout)).toMatchObject({
    schema: 1,
    passed: false,
    scenarios: [
      { name: 'release-notes', expected: null, ...missed },
      { name: 'do-nothing', expected: 'empty_output', ...missed },
      { name: 'tool-loop', misses: expect.arrayContaining(['tool_loop was not named.']), ...missed },
    ],
  });
});

test("where Codex's sandbox does not work, it says so and still plays", async () => {
  const rig = await startRig(story([]));
  const script = `case "$*" in sandbox*|*workspace-write*) echo 'bwrap: No permissions' >&2; exit 1;; esac
    exec '${ROOT}/node_modules/.bin/codex' "$@"`;

  const result = await rig.blackbox(['demo', 'tool-loop'], { env: withCodex(rig, script) });

  expect(result).toMatchObject({ code: 0, stderr: expect.stringContaining('bwrap: No permissions') });
});

test.each(['0.135.0', '0.154.0'])(
  'on Codex %s, a model that it does not know can still patch',
  async (codexVersion) => {
    const rig = await startRig(story([]), { codexVersion });

    const report = await rig.json('demo', 'release-notes', 'do-nothing');

    expect(report).toMatchObject({ passed: true, codex_version: codexVersion });
  },
);

test('a scenario with thresholds of its own does not bend the others', async () => {
  const rig = await startRig(story([]));

  expect(await rig.json('demo', 'tool-waiting', 'silent-tool')).toMatchObject({ passed: true });
  await expectClearedUp(rig);
});

test('stopped half way, it leaves no process and no folder', async () => {
  const rig = await startRig(story([]));
  const running = rig.blackbox(['demo']);
  await expect.poll(() => running.output.stdout).toContain('fix-checkout');

  running.child.kill('SIGTERM');

  expect((await running).code).toBe(143);
  await expectClearedUp(rig);
});

test.skipIf(spawnSync('tmux', ['-V']).status !== 0)(
  'in a terminal, the dashboard shows its sessions until Ctrl-C',
  async () => {
    const rig = await startRig(story([]));
    const tmux = (...args: string[]) =>
      execFileSync('tmux', ['-S', join(rig.root, 'tmux'), '-f', '/dev/null', ...args], {
        env: rig.env,
        encoding: 'utf8',
      });
    const screen = () => tmux('capture-pane', '-p', '-J');
    const urls = () => [...screen().matchAll(/(http:\S+)\/#code=(\S+)/g)];
    tmux(
      'new-session',
      '-d',
      '-y',
      '40',
      `trap : INT; node '${BLACKBOX}' demo do-nothing; echo "exit code $?"; cat`,
    );
    onTestFinished(() => void tmux('kill-server'));

    await expect.poll(urls).toHaveLength(1);
    tmux('send-keys', 'Enter');
    await expect.poll(urls).toHaveLength(2);
    const [, origin, code] = urls()[1];
    const signIn = {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ code }),
    };
    const { token } = await (await fetch(`${origin}/api/sign-in`, signIn)).json();
    const session = await fetch(`${origin}/api/sessions/last`, {
      headers: { authorization: `Bearer ${token}` },
    });
    expect(await session.text()).toContain('empty_output');

    tmux('send-keys', 'C-c');
    await expect.poll(screen).toContain('exit code 0');
    await expect(fetch(`${origin}/health`)).rejects.toThrow();
  },
);

test('--list names every scenario, and needs no Codex', async () => {
  const rig = await startRig(story([]));

  const result = await rig.blackbox(['demo', '--list'], { env: { PATH: '', COLUMNS: '60' } });

  const { scenarios } = await rig.json('demo', '--list');
  expect(scenarios).toContainEqual({ name: 'tool-loop', story: expect.any(String), expected: 'tool_loop' });
  expect(result.stdout.match(/^ {2}\S+/gm)).toEqual(scenarios.map(({ name }) => `  ${name}`));
  expect(result.stdout.split('\n').filter((line) => line.length > 60)).toEqual([]);
});

test.each([
  [['tool-lop'], {}, 2, 'Did you mean tool-loop?'],
  [['--keep', '.'], {}, 2, 'is not empty'],
  [['--keep', '.git/HEAD'], {}, 2, 'is a file'],
  [['--keep', '../blackbox'], {}, 2, 'your real records'],
  [[], { PATH: '' }, 127, 'npm install -g @openai/codex'],
])('%j with %j is refused in plain words', async (args, env, code, words) => {
  const rig = await startRig(story([]));

  expect(await rig.blackbox(['demo', ...args], { env })).toMatchObject({
    code,
    stdout: '',
    stderr: expect.stringContaining(words),
  });
  await expectClearedUp(rig);
});

test('the judge of drills notices each kind of miss', async () => {
  const drill = SESSION_DRILLS.find(({ name }) => name === 'tool-loop');
  const { rig, played } = await playDrill(drill, 'websocket');
  const judged = (change, blackbox = rig.blackbox) => missesOf({ ...drill, ...change }, played, blackbox);
  const lyingGuard = async (args) => {
    const result = await rig.blackbox(args);
    return args[0] === 'guard' ? { ...result, code: 0, stdout: '{"state":"healthy"}' } : result;
  };

  expect(await judged({ exitCode: 1, state: 'ended' })).toEqual([
    'The run exited 0, not 1.',
    'The state is stop, not ended.',
  ]);
  expect(await judged({ expected: { ...drill.expected, active: false } })).toEqual([
    'tool_loop is stop and active, not stop and past.',
  ]);
  expect(await judged({}, lyingGuard)).toEqual([
    '`guard` says healthy, but `status` says stop (tool_loop).',
    '`guard` exited 0 in the state stop.',
  ]);
  played.served.output_tokens += 1;
  expect(await judged({ expected: null })).toEqual([
    expect.stringContaining('tool_loop was not expected'),
    'output_tokens is 581, but the model served 582.',
  ]);
});

/** An environment whose `codex` is this shell script. */
function withCodex(rig: Rig, script: string) {
  const folder = join(rig.root, 'bin');
  mkdirSync(folder);
  writeFileSync(join(folder, 'codex'), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return { PATH: `${folder}:${rig.env.PATH}` };
}

async function expectClearedUp({ env: { TMPDIR } }: Rig) {
  expect(readdirSync(TMPDIR)).toEqual([]);
  await expect
    .poll(() => listProcesses().filter(({ pid }) => hasInEnvironment(pid, `TMPDIR=${TMPDIR}`)))
    .toEqual([]);
}
