import { story } from '@blackbox/simulator/story';
import { expect, test } from 'vitest';
import { startRig } from './fixtures/rig.ts';

test.each([
  ['codex exec hi', 2, 'To start Codex: `blackbox run codex`'],
  ['run --model x codex', 2, "Codex's own flags go after `codex`"],
  ['run exec hi', 127, 'Name Codex first: `blackbox run codex'],
  ['run env codex exec hi', 2, 'not through env'],
  ['doctor --jsno', 2, 'Did you mean --json?'],
  ['config codex --desktp', 2, 'Did you mean --desktop?'],
  ['demo nope', 2, 'There is no scenario "nope". `blackbox demo --list`'],
  ['runs --plan nope', 2, 'one label a line'],
  ['runs nope.json', 2, '`run --receipt`'],
  ['watch --run nope --no-follow', 0, 'No stored event'],
])('`blackbox %s` exits %i, and says what is wrong', async (typed, code, advice) => {
  const rig = await startRig(story([]));

  expect(await rig.blackbox(typed.split(' '))).toEqual({
    code,
    signal: null,
    stdout: '',
    stderr: expect.stringContaining(advice),
  });
});

test('`help COMMAND` says what the command does', async () => {
  const rig = await startRig(story([]));

  expect(await rig.blackbox(['help', 'status'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("A session's state, in one line."),
  });
});

test('help for a reader that has gone is no error', async () => {
  const rig = await startRig(story([]));
  const running = rig.blackbox(['--help']);
  running.child.stdout?.destroy();

  expect(await running).toMatchObject({ code: 0, stderr: '' });
});
