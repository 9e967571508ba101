import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { addsFile, calls, refuses, runs, runsScript, says, saysNothing } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import { describe, expect, test } from 'vitest';
import { expectEnd, receiptOf, WITH_RECEIPT } from './fixtures/processes.ts';
import { CODEX_VERSIONS, startRig, TRANSPORTS } from './fixtures/rig.ts';

test('a run that did its work is completed, with its timings, in the receipt, the list and the job summary', async () => {
  const rig = await startRig(story([runs('grep -q absent /dev/null'), says('It is not there.')]));
  const env = { GITHUB_STEP_SUMMARY: join(rig.root, 'summary.md') };

  const result = await rig.exec([...WITH_RECEIPT, '--label', '<b>one</b>'], undefined, { env });

  const receipt = expectEnd(rig, result, 0, 'completed', null);
  expect(receipt).toMatchObject({
    schema: 1,
    codex_exit_code: 0,
    findings: [],
    totals: rig.simulator.served,
  });
  const { first_byte_ms, first_request_ms, total_ms } = receipt.timings;
  expect(Math.min(first_byte_ms, first_request_ms)).toBeGreaterThan(0);
  expect(total_ms).toBeGreaterThan(Math.max(first_byte_ms, first_request_ms));
  expect((await rig.json('runs')).runs).toEqual([receipt]);
  expect(readFileSync(env.GITHUB_STEP_SUMMARY, 'utf8')).toContain(
    '**Codex (\\<b\\>one\\</b\\>):** completed',
  );
  expect(await rig.metrics()).toContain('codex_blackbox_runs_total{verdict="completed"} 1');
});

describe('Codex exits 0 having done nothing', () => {
  test.each(TRANSPORTS)('an empty reply is empty_output, over %s', async (transport) => {
    const rig = await startRig(story([saysNothing()]), { transport });

    const receipt = expectEnd(rig, await rig.exec(WITH_RECEIPT), 10, 'no_work', 'empty_output');

    expect(receipt.codex_exit_code).toBe(0);
    expect(await rig.json('status')).toMatchObject({ state: 'stop', cause: 'empty_output' });
  });

  test('a wrapper that drops our flags is no_evidence', async () => {
    const rig = await startRig(story([says('Done, unseen.')]));
    const wrapper = join(rig.root, 'wrapper');
    writeFileSync(
      wrapper,
      '#!/bin/sh\ncase "$*" in *exec*) exec codex exec hello;; esac\nexec codex "$@"\n',
      { mode: 0o755 },
    );

    const result = await rig.blackbox(['run', ...WITH_RECEIPT, wrapper, 'exec', 'hello']);

    expect(result.stdout).toBe('Done, unseen.\n');
    expect(expectEnd(rig, result, 10, 'no_work', 'no_evidence').session_id).toBeNull();
  });

  const cannotStart = { cmd: 'ls', workdir: '/no/such/folder' };
  const script = runsScript(`await tools.exec_command(${JSON.stringify(cannotStart)})`);
  test.each([
    ['in code mode', script, []],
    ['in code mode with no session file', script, ['--ephemeral']],
    ['with direct tools', calls('exec_command', cannotStart), ['-m', 'gpt-5.5']],
  ])('commands that never start are sandbox_failure, %s', async (_name, call, args) => {
    const rig = await startRig(story([call, call, says('All done!')]));

    expectEnd(rig, await rig.exec(WITH_RECEIPT, [...args, 'Do the task.']), 10, 'no_work', 'sandbox_failure');
  });

  test('one command that does start makes it work', async () => {
    const rig = await startRig(story([script, runs('true'), says('Done.')]));

    expectEnd(rig, await rig.exec(WITH_RECEIPT), 0, 'completed', null);
  });
});

describe('Codex fails', () => {
  test('a config that Codex rejects gives its error and the fix, not its banner', async () => {
    const rig = await startRig(story([says('Unreachable.')]), { provider: 'custom' });
    appendFileSync(join(rig.codexHome, 'config.toml'), 'wire_api = "chat"\n');

    const receipt = expectEnd(rig, await rig.exec(WITH_RECEIPT), 1, 'failed', 'codex_config_error');

    expect(receipt.findings[0].summary).toMatch(/wire_api = "chat"/);
    expect(receipt.findings[0].next_action).toContain('wire_api = "responses"');
  });

  test("a refused request keeps Codex's exit code, and the summary gives the real error", async () => {
    const rig = await startRig(story([refuses(400, { message: 'That model is retired.' })]));

    const result = await rig.exec(WITH_RECEIPT);

    expect(receiptOf(rig)).toMatchObject({ verdict: 'failed', exit_code: 1, codex_exit_code: 1 });
    const summary = result.stderr
      .split('\n')
      .filter((line) => line.startsWith('blackbox:'))
      .join('\n');
    expect(summary).toContain('That model is retired.');
    expect(summary).not.toContain('OpenAI Codex v');
  });

  test('a command that is missing, or not runnable, is 127 or 126, and leaves no older receipt standing', async () => {
    const rig = await startRig(story([]));
    writeFileSync(join(rig.project, 'plain'), '');
    writeFileSync(join(rig.project, 'receipt.json'), '{"verdict":"completed"}');

    expect((await rig.blackbox(['run', ...WITH_RECEIPT, 'no-such-codex', 'exec', 'hi'])).code).toBe(127);
    expect((await rig.blackbox(['run', './plain', 'exec', 'hi'])).code).toBe(126);
    expect(existsSync(join(rig.project, 'receipt.json'))).toBe(false);
  });
});

describe('verification', () => {
  test('three failed checks give 11, though Codex exits 0', async () => {
    const rig = await startRig(story([says('Fixed it.')]));

    const result = await rig.exec([
      ...WITH_RECEIPT,
      '--attempts',
      '3',
      '--verify',
      'echo "2 tests"" failed"; exit 4',
    ]);

    const receipt = expectEnd(rig, result, 11, 'unverified', 'verification_failed');
    expect(receipt).toMatchObject({
      codex_exit_code: 0,
      verification: { passed: false, attempts: 3 },
      totals: { turns: 3 },
    });
    expect(result.stdout).toBe('Fixed it.\n'.repeat(3));
    expect(
      rig.simulator.requests
        .slice(-2)
        .map((request) => request.text)
        .join(),
    ).toContain('2 tests failed');
    expect(JSON.stringify(receipt)).not.toContain('2 tests');
  });

  test.each(CODEX_VERSIONS)(
    'a pass on the third try gives 0, in one session with the same flags, on %s',
    async (codexVersion) => {
      const scenario = story([says('One.'), says('Two.'), runs('touch forbidden'), says('Three.')]);
      const rig = await startRig(scenario, { codexVersion });
      const check = ['--attempts', '5', '--verify', 'echo >> tries; test "$(wc -l < tries)" -ge 3'];

      const result = await rig.blackbox([
        'run',
        ...WITH_RECEIPT,
        ...check,
        'codex',
        'exec',
        '--sandbox',
        'read-only',
        '-m',
        'gpt-5.5',
        'Go.',
      ]);

      expect(expectEnd(rig, result, 0, 'verified', null).verification).toEqual({ passed: true, attempts: 3 });
      expect(new Set(rig.turns().map((turn) => `${turn.session_id} ${turn.requested_model}`))).toEqual(
        new Set([`${receiptOf(rig).session_id} gpt-5.5`]),
      );
      expect(rig.turns()).toHaveLength(4);
      expect(existsSync(join(rig.project, 'forbidden'))).toBe(false);
    },
  );

  test('an expected file that is absent or unchanged is artifact_missing', async () => {
    const rig = await startRig(story([addsFile('new.txt', 'made'), runs('touch old.txt'), says('Done.')]));
    writeFileSync(join(rig.project, 'old.txt'), 'as it was');

    const result = await rig.exec([
      ...WITH_RECEIPT,
      ...['new.txt', 'old.txt', 'none.txt'].flatMap((path) => ['--expect', path]),
    ]);

    const receipt = expectEnd(rig, result, 11, 'unverified', 'artifact_missing');
    expect(receipt.findings[0].evidence.paths).toEqual(['old.txt', 'none.txt']);
  });

  test('an expected file made on the second attempt verifies the run', async () => {
    const rig = await startRig(story([says('Later.'), addsFile('new.txt', 'made'), says('Done.')]));

    expectEnd(
      rig,
      await rig.exec([...WITH_RECEIPT, '--expect', 'new.txt', '--attempts', '2']),
      0,
      'verified',
      null,
    );
  });

  test('a passing check does not excuse a run that did nothing', async () => {
    const rig = await startRig(story([saysNothing()]));

    expectEnd(rig, await rig.exec([...WITH_RECEIPT, '--verify', 'true']), 10, 'no_work', 'empty_output');
  });

  test.each([
    [['--verify', 'true', '--attempts', '2'], ['--ephemeral'], '--ephemeral'],
    [['--attempts', '2'], [], '--verify'],
    [['--verify', ' '], [], 'empty'],
    [['--timeout', '5 minuets'], [], 'duration'],
    [['--receipt', '.'], [], 'folder'],
  ])('%j with %j is a usage error, before anything is spent', async (flags, args, named) => {
    const rig = await startRig(story([says('Unreachable.')]));

    const result = await rig.exec(flags, [...args, 'Go.']);

    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining(named) });
    expect(rig.simulator.calls).toEqual([]);
  });
});

test('the session file gives the exit codes that code mode keeps off the wire', async () => {
  const rig = await startRig(
    story([runsScript('await tools.exec_command({cmd: "sh -c \'exit 7\'", login: false})'), says('Done.')]),
  );

  await rig.exec();

  const results = rig.stored('facts').flatMap((fact) => fact.result ?? []);
  expect(results).toMatchObject([{ source: 'rollout', program: 'sh', exit_code: 7, failed: true }]);
});

test('a plan names each label with no successful run, or more than one, from the store or from receipts', async () => {
  const rig = await startRig((request) =>
    request.text.includes('Say nothing') ? saysNothing() : says('Done.'),
  );
  const made = [
    ['once', 'Go'],
    ['twice', 'Go'],
    ['twice', 'Go'],
    ['idle', 'Say nothing'],
  ];
  for (const [index, [label, prompt]] of made.entries()) {
    await rig.exec(['--label', label, '--receipt', `receipts/${index}.json`], [prompt]);
  }
  writeFileSync(join(rig.project, 'plan'), '\ufeffonce\r\n\r\n twice \r\nidle\r\nnever');
  writeFileSync(join(rig.project, 'small-plan'), 'once\n');

  for (const source of [[], ['receipts', 'receipts/0.json']]) {
    const result = await rig.blackbox(['runs', '--plan', 'plan', ...source]);
    expect(result.code).toBe(1);
    expect(result.stdout.trim().split('\n').slice(1)).toEqual([
      'twice  succeeded 2 times',
      'idle   no success in 1 run; the last was no_work (empty_output)',
      'never  never ran',
    ]);
    expect((await rig.blackbox(['runs', '--plan', 'small-plan', ...source])).code).toBe(0);
  }
  expect(await rig.blackbox(['runs', 'plan'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('not a receipt'),
  });
});
