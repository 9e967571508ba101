import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { says } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import { describe, expect, test } from 'vitest';
import { expectEnd, receiptOf, WITH_RECEIPT } from './fixtures/processes.ts';
import { BLACKBOX, startRig } from './fixtures/rig.ts';

const OPEN_STDIN = { stdio: ['pipe', 'pipe', 'pipe'] };
const RUN = `node ${BLACKBOX} run --receipt receipt.json`;
const shell = (rig, script) => rig.start('bash', ['-c', script]);
const sent = (rig) => rig.simulator.requests.map((request) => request.text).join();

describe('stdin', () => {
  test('a pipe that was left open is closed, and the run goes on', async () => {
    const rig = await startRig(story([says('Done.')]));

    const receipt = expectEnd(rig, await rig.exec(WITH_RECEIPT, undefined, OPEN_STDIN), 0, 'completed', null);

    expect(receipt.findings).toMatchObject([{ cause: 'stdin_idle', severity: 'info' }]);
  });

  test('input that comes after that stops the run, and names --stdin wait', async () => {
    const rig = await startRig(story([says('Never.', { holdUntil: new Promise(() => {}) })]));
    const running = rig.exec(WITH_RECEIPT, undefined, OPEN_STDIN);
    await expect.poll(() => rig.simulator.requests.length).toBeGreaterThan(0);

    running.child.stdin.write('the rest of the prompt');

    const result = await running;
    expectEnd(rig, result, 11, 'unverified', 'stdin_late');
    expect(result.stderr).toContain('--stdin wait');
  });

  test('a slow pipeline is read to its end, and its time does not count against the start', async () => {
    const rig = await startRig(story([says('Done.')]));

    const result = await shell(
      rig,
      `(sleep 6; echo slow-words) | ${RUN} --start-timeout 5s codex exec explain`,
    );

    expect(expectEnd(rig, result, 0, 'completed', null).findings).toEqual([]);
    expect(sent(rig)).toContain('slow-words');
    expect(result.stderr).toMatch(/appends the 11 B on stdin.*--stdin close/);
  });

  test.each([
    ['a pipe that has sent data', [], ['explain'], 'early '],
    ['a prompt of -', [], ['-'], ''],
    ['no prompt', [], [], ''],
    ['--stdin wait', ['--stdin', 'wait'], ['explain'], ''],
  ])('%s waits past the idle limit', async (_name, flags, args, atOnce) => {
    const rig = await startRig(story([says('Done.')]));
    const running = rig.exec([...WITH_RECEIPT, ...flags], args, OPEN_STDIN);
    running.child.stdin.write(atOnce);
    // A second run, started later, shows that the limit has passed.
    await expect.poll(() => rig.stored('runs')).toHaveLength(1);
    await rig.exec([], ['another'], OPEN_STDIN);

    running.child.stdin.end('late-words');

    expect(expectEnd(rig, await running, 0, 'completed', null).findings).toEqual([]);
    expect(sent(rig)).toContain(`${atOnce}late-words`);
  });

  test("a redirected file is read, but one that feeds the caller's loop is left to it", async () => {
    const rig = await startRig(story([says('Done.')]));
    writeFileSync(join(rig.project, 'tasks'), 'first-task\nsecond-task\n');
    writeFileSync(join(rig.project, 'notes'), 'some-notes\n');

    const result = await shell(
      rig,
      `while read task; do ${RUN} codex exec "$task"; done < tasks; ${RUN} codex exec read < notes`,
    );

    expect(result.stdout).toBe('Done.\n'.repeat(3));
    const prompts = rig.simulator.requests
      .filter(({ kind }) => kind === 'user')
      .map(({ text }) => text.match(/(first|second)-task|some-notes/g));
    expect(prompts).toEqual([['first-task'], ['second-task'], ['some-notes']]);
  });

  test('--stdin close leaves piped input out', async () => {
    const rig = await startRig(story([says('Done.')]));

    expectEnd(
      rig,
      await rig.exec([...WITH_RECEIPT, '--stdin', 'close'], undefined, { input: 'unwanted' }),
      0,
      'completed',
      null,
    );

    expect(sent(rig)).not.toContain('unwanted');
  });
});

describe('output', () => {
  const LONG = 'wörd '.repeat(3_400_000);

  test('20 MB that nobody reads is said to be blocked, and arrives whole once it is read', async () => {
    const rig = await startRig(story([says(LONG)]), { transport: 'sse' });
    const running = rig.exec(WITH_RECEIPT, ['--json', 'Write at length.']);
    running.child.stdout.pause();

    await expect.poll(() => running.output.stderr).toContain('output_blocked');
    await expect.poll(() => rig.json('status')).toMatchObject({ state: 'careful', cause: 'output_blocked' });
    running.child.stdout.resume();

    const result = await running;
    const receipt = expectEnd(rig, result, 0, 'completed', null);
    expect(receipt.findings).toMatchObject([{ cause: 'output_blocked', severity: 'info', active: false }]);
    const events = result.stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(events.some((event) => event.item?.text === LONG)).toBe(true);
  });

  test('--timeout ends a run whose output is never read', async () => {
    const rig = await startRig(story([says('wörd '.repeat(500_000))]));
    await rig.blackbox(['up', '--no-stack']);
    const running = rig.exec([...WITH_RECEIPT, '--timeout', '6s'], ['--json', 'Write at length.']);
    running.child.stdout.pause();

    await expect.poll(() => running.child.exitCode).toBe(124);
    expect(receiptOf(rig).cause).toBe('timed_out');
  });

  test('stdout and stderr that share a file keep their order, and /dev/stdout can be opened', async () => {
    const rig = await startRig(story([]));
    const talker =
      '#!/bin/sh\ncase "$*" in *exec*) ;; *) exec codex "$@";; esac\nfor n in 1 2 3; do echo out$n > /dev/stdout; echo err$n >&2; done\n';
    writeFileSync(join(rig.project, 'talker'), talker, { mode: 0o755 });

    await shell(rig, `${RUN} ./talker exec hello > log 2>&1`);

    expect(readFileSync(join(rig.project, 'log'), 'utf8')).toMatch(
      /^out1\nerr1\nout2\nerr2\nout3\nerr3\nblackbox: /,
    );
  });

  test('a terminal stays a terminal', async () => {
    const rig = await startRig(story([]));
    const asker =
      '#!/bin/sh\ncase "$*" in *exec*) ;; *) exec codex "$@";; esac\ntest -t 0 && test -t 1 && test -t 2 && echo all-terminals\n';
    writeFileSync(join(rig.project, 'asker'), asker, { mode: 0o755 });

    const result = await rig.start('script', ['-qec', `${RUN} ./asker exec hello`, '/dev/null'], OPEN_STDIN);

    expect(result.stdout).toContain('all-terminals');
  });

  test('a reader that leaves early does not hang the run', async () => {
    const rig = await startRig(story([says('wörd '.repeat(500_000))]));

    const result = await shell(rig, `${RUN} codex exec --json hello | head -n 1`);

    expect(result.stdout).toContain('thread.started');
    expect(receiptOf(rig).run_id).toBeTypeOf('string');
  });
});
