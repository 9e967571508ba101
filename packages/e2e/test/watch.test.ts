import { runs, says } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import { expect, onTestFinished, test } from 'vitest';
import { hold, killRecorder, sendTurn } from './fixtures/recorder.ts';
import { BLACKBOX, startRig } from './fixtures/rig.ts';

const eventsIn = (text) =>
  text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

test('a watch that began before any record sees a whole run, with intent and result apart', async () => {
  const rig = await startRig(story([runs('ls missing'), says('Done.')]));
  const watching = rig.blackbox(['watch', '--json']);
  await expect.poll(() => watching.output.stderr).toContain('Watching');

  await rig.exec();

  await expect.poll(() => watching.output.stdout).toContain('postmortem_ready');
  const events = eventsIn(watching.output.stdout);
  expect(events.map(({ type }) => type).join(' ')).toBe(
    'session_start turn_start decision turn_summary context tool_intent tool_result ' +
      'turn_start turn_summary context decision session_end postmortem_ready',
  );
  expect(events[6]).toMatchObject({ schema: 1, program: 'ls', exit_code: 2, failed: true });
});

test('it starts with recent history, and loses and repeats nothing when the recorder or the reader restarts', async () => {
  const rig = await startRig(story([says('Yes.')]));
  await rig.open();
  await sendTurn(rig);
  const watching = rig.blackbox(['watch', '--json']);
  await expect.poll(() => watching.output.stdout).toContain('turn_summary');

  await killRecorder(rig);
  await rig.open();
  await sendTurn(rig, { session: 'second' });

  await expect.poll(() => watching.output.stdout.match(/"context"/g)?.length).toBe(2);
  const events = eventsIn(watching.output.stdout);
  expect(events.map(({ id }) => id)).toEqual(rig.stored('events').map((_event, index) => index + 1));
  const resumed = await rig.blackbox(['watch', '--json', '--no-follow', '--after', '3']);
  expect(eventsIn(resumed.stdout)).toEqual(events.slice(3));
  const ofOne = await rig.blackbox(['watch', 'sec', '--json', '--no-follow']);
  expect(eventsIn(ofOne.stdout)).toEqual(events.filter((event) => event.session_id === 'second'));
});

test('a reader that does not read holds nothing up, and misses nothing', async () => {
  const rig = await startRig(story([says('Yes.')]));
  await rig.open();
  const watching = rig.blackbox(['watch', '--json', '--after', '0']);
  watching.child.stdout.pause();

  for (let turn = 0; turn < 500; turn += 1) await sendTurn(rig);
  watching.child.stdout.resume();

  await expect.poll(() => watching.output.stdout.match(/turn_summary/g)?.length).toBe(500);
});

test('recorded text cannot act on the terminal', async () => {
  const rig = await startRig(story([says('Yes.')]));
  await rig.open();
  await sendTurn(rig, { model: '\u001b[2Jwipe\u009b31m\nforged' });

  await expect
    .poll(async () => (await rig.blackbox(['watch', '--no-follow'])).stdout)
    .toContain('\ufffd[2Jwipe\ufffd31m forged');
});

test('run --watch interleaves on stderr, and leaves stdout to Codex', async () => {
  const rig = await startRig(story([runs('git status'), says('Done.')]));

  const result = await rig.exec(['--watch']);

  expect(result.stdout).toBe('Done.\n');
  expect(result.stderr).toMatch(
    /session +started.*intent +git status.*result +git status exited 0.*session +ended · completed.*blackbox: completed/s,
  );
});

test('beside the TUI it opens a pane in tmux, and closes it afterwards', async () => {
  const { until, release } = hold();
  const rig = await startRig(story([says('Hello.', { holdUntil: until })]), { env: { LANG: 'C.UTF-8' } });
  const tmux = async (...args) => (await rig.start('tmux', ['-S', `${rig.root}/tmux`, ...args])).stdout;
  onTestFinished(() => tmux('kill-server'));
  await tmux(
    'new-session',
    '-d',
    '-x',
    '140',
    '-y',
    '45',
    `node ${BLACKBOX} run --watch codex greet; sleep 60`,
  );

  await expect.poll(() => tmux('capture-pane', '-p', '-t', '%1')).toMatch(/request +gpt/);
  expect(await tmux('capture-pane', '-p', '-t', '%0')).not.toMatch(/request +gpt/);
  release();

  process.kill(rig.stored('runs')[0].supervisor.pid, 'SIGTERM');
  await expect.poll(() => tmux('list-panes', '-F', '#{pane_id}')).toBe('%0\n');
});

test('outside tmux it prints the command for a second terminal first', async () => {
  const rig = await startRig(story([]));

  const result = await rig.blackbox(['run', '--watch', 'codex']);

  expect(result.stderr).toMatch(
    new RegExp(`^blackbox: .*blackbox watch --run ${rig.stored('runs')[0].id}\n`),
  );
});
