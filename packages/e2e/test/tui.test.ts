import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { refuses, runs, says, stalls } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import { describe, expect, onTestFinished, test } from 'vitest';
import { BLACKBOX, type Rig, startRig } from './fixtures/rig.ts';
import { ASK_TOUCH, has, waitingFor, withRules } from './fixtures/rules.ts';

const HAS_TMUX = spawnSync('tmux', ['-V']).status === 0;
const SHELL_PROMPT = 'shell>';

/** An interactive shell in a tmux server of its own, driven as a person would drive it. */
function openTerminal(rig: Rig) {
  const env = { ...rig.env, LANG: 'C.UTF-8' };
  const tmux = (...args: string[]): string =>
    execFileSync('tmux', ['-u', '-S', join(rig.root, 'tmux'), '-f', '/dev/null', ...args], {
      env,
      cwd: rig.project,
      encoding: 'utf8',
    });
  tmux('new-session', '-d', '-x', '100', '-y', '40', `PS1='${SHELL_PROMPT} ' exec bash --norc --noprofile`);
  onTestFinished(() => void tmux('kill-server'));

  const screen = (): string => tmux('capture-pane', '-p');
  const press = (key: string): void => void tmux('send-keys', key);
  const shows = (text: string | RegExp) => expect.poll(screen).toMatch(text);
  const backAtShell = () => shows(new RegExp(`${SHELL_PROMPT}\\s*$`));

  async function enter(text: string): Promise<void> {
    tmux('send-keys', '-l', text);
    // Codex takes an Enter that comes hard on the heels of text for part of a paste. Another key ends the paste.
    press('End');
    await shows(text);
    press('Enter');
  }

  async function startCodex(args = '', flags = ''): Promise<void> {
    await backAtShell();
    const prewarms = rig.simulator.requests.length;
    tmux('send-keys', `clear; node '${BLACKBOX}' run ${flags} codex ${args}`, 'Enter');
    await expect.poll(() => rig.simulator.requests.length).toBeGreaterThan(prewarms);
    await shows('? for shortcuts');
  }

  async function quitCodex(): Promise<void> {
    press('C-c');
    await backAtShell();
    await enter('echo "exit code $?"');
    await shows('exit code 0');
  }

  return { tmux, press, shows, backAtShell, enter, startCodex, quitCodex };
}

// The hidden title request comes after the reply, so a turn is over only once the title shows.
const TITLE = 'A short title';

describe.skipIf(!HAS_TMUX)('the TUI', () => {
  test('an action waits for a person, who is shown it and asked at their own terminal', async () => {
    const rig = await startRig(story([runs('touch asked'), says('It is made.')]));
    const terminal = openTerminal(rig);
    await terminal.startCodex('--sandbox workspace-write', withRules(rig, ASK_TOUCH).join(' '));
    await terminal.enter('Make the file');
    const { action_id: id } = await waitingFor(rig, 'asked');

    terminal.tmux('new-window', `node '${BLACKBOX}' approve ${id}`);
    await terminal.shows(/\| touch asked\nRun it\? \[y\/N\]/);
    expect(has(rig, 'asked')).toBe(false);
    terminal.tmux('send-keys', 'y', 'Enter');

    await terminal.shows('It is made.');
    expect(has(rig, 'asked')).toBe(true);
  });

  test('what is typed is answered and recorded, and the title request never becomes `last`', async () => {
    const rig = await startRig(story([says('First answer.')]));
    const terminal = openTerminal(rig);

    await terminal.startCodex();
    await terminal.enter('Grüße aus dem Terminal');
    await terminal.shows('First answer.');
    await terminal.shows(TITLE);
    await expect.poll(() => rig.turns().map((turn) => turn.purpose)).toEqual(['user', 'background']);

    const request = rig.simulator.requests.find(({ kind }) => kind === 'user');
    const session = { session_id: request?.metadata.session_id };
    expect(request?.text).toContain('Grüße aus dem Terminal');
    expect(await rig.json('status')).toMatchObject(session);

    await terminal.quitCodex();
    expect(await rig.json('status', 'last')).toMatchObject({ ...session, state: 'ended' });
    expect((await rig.json('sessions')).sessions).toMatchObject([session]);
  });

  test('it redraws to the width of a resized window', async () => {
    const terminal = openTerminal(await startRig(story([says('Hello.')])));

    await terminal.startCodex();
    await terminal.shows(/^─{100}$/m);
    terminal.tmux('resize-window', '-x', '130');
    await terminal.shows(/^─{130}$/m);
    await terminal.quitCodex();
  });

  test('Ctrl-C stops a turn, and the session goes on', async () => {
    const rig = await startRig(story([stalls('mid_stream'), says('Second answer.')]));
    const terminal = openTerminal(rig);

    await terminal.startCodex();
    await terminal.enter('Take your time');
    await expect.poll(() => rig.turns().find((turn) => turn.purpose === 'user')?.status).toBe('in_flight');
    terminal.press('C-c');
    await terminal.shows(/interrupted/i);

    await terminal.enter('Try again');
    await terminal.shows('Second answer.');
    const statuses = () =>
      rig
        .turns()
        .filter((turn) => turn.purpose === 'user')
        .map((turn) => turn.status);
    await expect.poll(statuses).toEqual(['cancelled', 'completed']);
  });

  test('Esc and steering raise nothing', async () => {
    const rig = await startRig(story([stalls('mid_stream'), stalls('mid_stream'), says('New plan.')]));
    const terminal = openTerminal(rig);
    const statuses = () => rig.turns().flatMap((turn) => (turn.purpose === 'user' ? turn.status : []));

    await terminal.startCodex();
    await terminal.enter('Take your time');
    await expect.poll(statuses).toEqual(['in_flight']);
    terminal.press('Escape');
    await expect.poll(statuses).toEqual(['cancelled']);

    await terminal.enter('Try again');
    await expect.poll(statuses).toEqual(['cancelled', 'in_flight']);
    await terminal.enter('Do it another way');
    await terminal.shows('New plan.');

    await expect.poll(statuses).toEqual(['cancelled', 'cancelled', 'completed']);
    expect(await rig.json('postmortem')).toMatchObject({ decision: { state: 'healthy' }, findings: [] });
  });

  test('a failure that Codex does not retry is Stop, until the next prompt', async () => {
    const scenario = story([refuses(400, { message: 'Unsupported value' }), says('Second answer.')]);
    const rig = await startRig(scenario, { config: '[thresholds]\nretry_wait = "1s"' });
    const terminal = openTerminal(rig);

    await terminal.startCodex();
    await terminal.enter('First question');
    await expect.poll(() => rig.json('status')).toMatchObject({ state: 'stop', cause: 'request_rejected' });

    await terminal.enter('Second question');
    await terminal.shows('Second answer.');
    await expect.poll(() => rig.json('status')).toMatchObject({ state: 'healthy' });
  });

  test('Ctrl-Z gives the shell back, and `fg` goes on recording', async () => {
    const rig = await startRig(story([says('Back again.')]));
    const terminal = openTerminal(rig);

    await terminal.startCodex();
    terminal.press('C-z');
    await terminal.shows('Stopped');
    await terminal.backAtShell();
    await terminal.enter('fg');
    await terminal.shows('? for shortcuts');

    await terminal.enter('Still there?');
    await terminal.shows('Back again.');
    await terminal.shows(TITLE);
    await terminal.quitCodex();
    expect(rig.turns()[0]).toMatchObject({ purpose: 'user', status: 'completed' });
  });

  test('`resume` shows the history of a session made without Blackbox, and records what follows', async () => {
    const rig = await startRig(story([says('Old answer.'), says('New answer.')]));
    await rig.codex(['exec', 'Old question']);
    const sessionId = rig.simulator.requests.at(-1)?.metadata.session_id;
    const terminal = openTerminal(rig);

    await terminal.startCodex('resume --last --include-non-interactive');
    await terminal.shows('Old answer.');
    await terminal.enter('New question');
    await terminal.shows('New answer.');

    await expect.poll(() => rig.turns()[0]).toMatchObject({ session_id: sessionId, status: 'completed' });
  });
});
