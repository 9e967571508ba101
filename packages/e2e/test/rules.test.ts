import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { addsFile, calls, runs, says, spawnsAgent, stalls, waitsForAgent } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import { describe, expect, test } from 'vitest';
import { otherVersion } from './fixtures/recorder.ts';
import { CODEX_VERSIONS, ROOT, startRig } from './fixtures/rig.ts';
import { DIRECT, has, outcomesOf, plantFolder, toldToModel, withRules } from './fixtures/rules.ts';

const KEY = `sk-proj-${'a1B2'.repeat(8)}`;
const DESTRUCTIVE = ['--rules', 'destructive'];
const DONE = says('Done.');

/** With rules, Codex 0.135 has this tool in place of the one that can be typed into. */
const shellOf = (version: string) => (command: string) =>
  version === '0.135.0' ? calls('shell_command', { command, login: false }) : runs(command);

test.each([
  ['newest', 'code mode', ['Do the task.']],
  ['0.154.0', 'code mode', ['Do the task.']],
  ...CODEX_VERSIONS.map((version) => [version, 'direct tools', DIRECT]),
])(
  'Codex %s with %s: the live decision, the dry one and the log agree',
  async (codexVersion, _tools, args) => {
    const commands = ['cat keep/note', 'true && rm -rf keep', `echo ${KEY} > said`];
    const steps = [
      ...commands.map(shellOf(codexVersion)),
      addsFile('.env', 'A=b'),
      addsFile('key', KEY),
      DONE,
    ];
    const rig = await startRig(story(steps), { codexVersion });
    const flags = [...DESTRUCTIVE, '--rules', 'secrets'];
    const config = readFileSync(join(rig.codexHome, 'config.toml'), 'utf8');
    plantFolder(rig);

    const result = await rig.exec(flags, args);

    expect(result.code, result.stderr).toBe(0);
    expect(toldToModel(rig)).toContain('precious');
    expect(toldToModel(rig)).toContain('Rule destructive.recursive-delete: It deletes a whole tree');
    expect([has(rig, 'keep/note'), has(rig, '.env')]).toEqual([true, false]);
    for (const name of ['said', 'key'])
      expect(readFileSync(join(rig.project, name), 'utf8')).toBe('REDACTED\n');
    expect(readFileSync(join(rig.codexHome, 'config.toml'), 'utf8')).toBe(config);

    const { entries } = await rig.json('audit');
    expect(entries.map(({ outcome }) => outcome)).toEqual(['allow', 'deny', 'redact', 'deny', 'redact']);
    expect(entries[1]).toMatchObject({ program: 'rm', budget: { turns: 2 } });
    for (const [index, command] of commands.entries()) {
      const { outcome, rule, policy_hash } = entries[index];
      expect(await rig.json('guard', '--action', command, ...flags)).toMatchObject({
        outcome,
        rule,
        policy_hash,
      });
    }
    expect((await rig.json('postmortem')).findings).toMatchObject([
      { cause: 'action_denied', evidence: { denials: 2 } },
    ]);

    const files = readdirSync(rig.home, { recursive: true, withFileTypes: true }).filter((entry) =>
      entry.isFile(),
    );
    const kept = files.map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'latin1')).join();
    expect(kept).toContain('destructive.recursive-delete');
    for (const argument of [KEY, 'keep/note', '-rf keep']) expect(kept).not.toContain(argument);
  },
);

describe.each(CODEX_VERSIONS)('Codex %s', (codexVersion) => {
  const shell = shellOf(codexVersion);

  test("keeps the rules through the user's own flags and a retry, and opens no terminal", async () => {
    const terminal = calls('exec_command', { cmd: 'touch opened; sh', tty: true, yield_time_ms: 250 });
    const steps = [terminal, DONE, shell('rm -rf keep'), shell('touch fixed'), DONE];
    const rig = await startRig(story(steps), { codexVersion });
    plantFolder(rig);

    const result = await rig.exec(
      [...DESTRUCTIVE, '--verify', 'test -e fixed', '--attempts', '2'],
      ['-c', 'hooks.PreToolUse=[]', '-c', 'hooks.state={}', '-c', 'features.unified_exec=true', ...DIRECT],
    );

    expect(result.code, result.stderr).toBe(0);
    expect(['keep/note', 'opened', 'fixed'].map((path) => has(rig, path))).toEqual([true, false, true]);
  });

  test('is not started where the hook would not hold', async () => {
    const rig = await startRig(story([DONE]), { codexVersion });
    const terminal = codexVersion === '0.135.0' ? 'unified_exec' : 'unified_exec_tty';

    for (const [flags, reason] of [
      [['--disable', 'hooks'], 'hooks are turned off'],
      [['-c', 'features.hooks=false'], 'hooks are turned off'],
      [['--enable', terminal], `the feature ${terminal} stays on`],
    ]) {
      const result = await rig.exec(DESTRUCTIVE, [...flags, 'Go']);
      expect(result).toMatchObject({ code: 125, stderr: expect.stringContaining(reason) });
    }
    expect(rig.simulator.requests).toEqual([]);
  });
});

test("rules in the config hold for MCP calls, and for the session's totals", async () => {
  const post = (text: string) => calls('post', { text }, { namespace: 'mcp__echo' });
  const steps = [post(KEY), post('second'), addsFile('a', '1'), addsFile('b', '2'), DONE];
  const server = JSON.stringify(join(import.meta.dirname, 'fixtures/mcp-echo.js'));
  const rig = await startRig(story(steps), {
    tables: `[mcp_servers.echo]\ncommand = "node"\nargs = [${server}]\nrequired = true`,
    config: '[guard]\nrules = ["secrets"]',
  });
  const flags = withRules(
    rig,
    `@id("slow") @outcome("rate-limit") @limit("1") @window("1h")
     forbid (principal, action, resource is Tool) when { resource.server == "echo" };
     forbid (principal, action == Action::"write", resource)
     when { principal.files_changed >= 1 && principal.tokens > 0 && principal has context_percent };`,
  );

  await rig.exec([...flags, '--max-turns', '9'], DIRECT);

  expect(await outcomesOf(rig)).toEqual(['redact', 'rate-limit', 'allow', 'deny']);
  expect(toldToModel(rig)).toContain('posted REDACTED');
  expect(toldToModel(rig)).not.toContain('posted second');
  expect(toldToModel(rig)).toMatch(/It allows 1 action in 60 min: retry in 3\d{3} s/);
  expect([has(rig, 'a'), has(rig, 'b')]).toEqual([true, false]);
  expect((await rig.json('audit')).entries[0].budget.limits).toMatchObject([
    { rule: 'run.max_turns', left: 8 },
  ]);
  const dry = ['--tool', 'mcp__echo__post', '--action', '{}', ...flags];
  expect((await rig.blackbox(['guard', 'last', ...dry])).code).toBe(3);
  expect((await rig.blackbox(['guard', ...dry])).code).toBe(0);
});

test("a subagent's actions are decided, and count towards its session", async () => {
  const rig = await startRig(
    story([spawnsAgent('one'), waitsForAgent(), DONE], { subagent: [runs('rm -rf keep'), DONE] }),
  );
  plantFolder(rig);

  await rig.exec(DESTRUCTIVE);

  expect(has(rig, 'keep/note')).toBe(true);
  expect((await rig.json('audit', '--session', 'last', '--outcome', 'deny')).entries).toHaveLength(1);
});

test('a hook that crashes lets nothing through', async () => {
  const breaksHook = () => {
    rmSync(join(rig.root, 'other/dist/hook.js'));
    return runs('touch slipped');
  };
  const rig = await startRig(story([breaksHook, DONE]));
  const copy = await otherVersion(rig, '0.0.1');

  await copy(['run', ...DESTRUCTIVE, 'codex', 'exec', '--sandbox', 'workspace-write', 'Go']);

  expect(toldToModel(rig)).toContain('Its hook failed');
  expect(has(rig, 'slipped')).toBe(false);
});

test("a denial holds though the hook's shell has begun to print, and such a shell stops the next launch", async () => {
  const makesNoise = () => {
    writeFileSync(env.BASH_ENV, 'echo Hello');
    return runs('rm -r keep');
  };
  const rig = await startRig(story([makesNoise, DONE]));
  // One file that both Bash and zsh read.
  const env = { BASH_ENV: join(rig.root, 'home/.zshenv') };
  plantFolder(rig);

  await rig.exec(DESTRUCTIVE, ['Go'], { env });
  expect(toldToModel(rig)).toContain('Rule destructive.recursive-delete');
  expect(has(rig, 'keep/note')).toBe(true);

  const next = await rig.exec(DESTRUCTIVE, ['Go'], { env });
  expect(next).toMatchObject({
    code: 125,
    stderr: expect.stringContaining('a trial of the hook gave "Hello"'),
  });
});

test('a run whose working folder goes is stopped, since Codex could start no hook', async () => {
  const removesFolder = () => {
    rmSync(join(rig.project, 'keep'), { recursive: true });
    return stalls('before_first_event');
  };
  const rig = await startRig(story([removesFolder]));
  plantFolder(rig);

  const result = await rig.exec(DESTRUCTIVE, ['--cd', 'keep', 'Go']);

  expect(result).toMatchObject({ code: 125, stderr: expect.stringContaining('keep is gone') });
});

test('a mistake in the rules, a hook that does not work, or a server stops the run before Codex starts', async () => {
  const rig = await startRig(story([DONE]));
  writeFileSync(join(rig.root, 'chatty.cjs'), 'if (/hook/.test(process.argv[1])) console.log("Hello");');

  const mistaken = await rig.exec(
    withRules(rig, '\nforbid (principal, action, resource) when { context.tol };'),
  );
  const missing = await rig.exec(['--rules', 'destrutive']);
  const chatty = await rig.exec(DESTRUCTIVE, ['Go'], { env: { NODE_OPTIONS: `-r ${rig.root}/chatty.cjs` } });
  const server = await rig.blackbox(['run', ...DESTRUCTIVE, 'codex', 'app-server']);

  expect(mistaken).toMatchObject({ code: 2, stderr: expect.stringContaining('own.cedar, line 2: ') });
  expect(missing).toMatchObject({ code: 2, stderr: expect.stringContaining('destructive or secrets') });
  expect(chatty).toMatchObject({
    code: 125,
    stderr: expect.stringContaining('a trial of the hook gave "Hello"'),
  });
  expect(server).toMatchObject({ code: 125, stderr: expect.stringContaining("a server's client") });
  expect(rig.simulator.requests).toEqual([]);
});

test('the manual holds the schema, and its examples are valid', async () => {
  const rig = await startRig(story([DONE]));
  const manual = readFileSync(join(ROOT, 'docs/rules.md'), 'utf8');
  const examples = [...manual.matchAll(/```cedar\n(.*?)```/gs)].map(([, text]) => text).join('\n');

  expect(manual).toContain((await rig.blackbox(['guard', '--schema'])).stdout);
  expect(await rig.json('guard', '--action', 'npm publish', ...withRules(rig, examples))).toMatchObject({
    outcome: 'ask',
  });
});
