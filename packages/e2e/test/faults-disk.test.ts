import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runs, says } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import Sqlite from 'better-sqlite3';
import { expect, onTestFinished, test } from 'vitest';
import { getJson } from './fixtures/api.ts';
import { describeWithDisk, smallDisk } from './fixtures/disk.ts';
import { expectEnd, toolHasStarted, UNSANDBOXED, WITH_RECEIPT } from './fixtures/processes.ts';
import { killRecorder, sendTurn, UP } from './fixtures/recorder.ts';
import { type Rig, startRig } from './fixtures/rig.ts';

const TWO_TURNS_A_DAY = '[guard.day]\nmax_turns = 2\n';
const RUN = ['run', ...WITH_RECEIPT, ...UNSANDBOXED];
const FAULTS = [
  ['full', 'fill'],
  ['read-only', 'protect'],
] as const;

const isWaiting = async (rig: Rig) => /^codex_blackbox_records_waiting [1-9]/m.test(await rig.metrics());
const turnsIn = async (blackbox: Rig['blackbox']) =>
  JSON.parse((await blackbox(['usage', '--json'])).stdout).totals.turns;

describeWithDisk('a data folder on a disk that', () => {
  test.each(FAULTS)(
    'is %s from the start: Codex works, all say so, the budget holds, and the records arrive later',
    async (_fault, cause) => {
      const rig = await startRig(story([says('Done.')]));
      const disk = await smallDisk(rig);
      disk.shell(`printf '${TWO_TURNS_A_DAY}' >"$0/config.toml"`);
      await disk.blackbox(UP, { env: { BLACKBOX_UPSTREAM: rig.simulator.url } });
      await sendTurn(rig);
      await disk.blackbox(['down']);
      const token = disk.shell('cat "$0/token"').trim();
      const undo = disk[cause]();

      const result = await disk.blackbox(RUN);
      expectEnd(rig, result, 0, 'completed', null);
      expect(result.stdout).toBe('Done.\n');
      expect(result.stderr).toContain('cannot write its database');
      expectEnd(rig, await disk.blackbox(RUN), 12, 'blocked', 'budget_exceeded');

      for (const command of ['status', 'sessions', 'postmortem', 'usage']) {
        const { code, stdout, stderr } = await disk.blackbox([command]);
        expect({ command, code }).toEqual({ command, code: 0 });
        expect(stdout).toMatch(command === 'usage' ? /tokens/i : /session-one/);
        expect(stderr).toContain('The newest records may be missing. Cannot use');
      }
      const { checks } = JSON.parse((await disk.blackbox(['doctor', '--json'])).stdout);
      const failures = checks.filter(({ status }) => status === 'failed').map(({ name }) => name);
      expect(failures).toEqual(expect.arrayContaining(['database', 'recorder']));
      expect((await getJson({ ...rig, token: () => token }, '/api/now')).problems).toHaveLength(1);
      expect(await isWaiting(rig)).toBe(true);

      undo();
      await expect.poll(() => isWaiting(rig)).toBe(false);
      expect(await turnsIn(disk.blackbox)).toBe(2);
      expect((await disk.blackbox(['status'])).stderr).toBe('');
    },
  );

  test.each(FAULTS)(
    'becomes %s under a run, whose recorder then dies too: its budget and its receipt are right',
    async (_fault, cause) => {
      const waits = runs('touch started; until [ -e go ]; do sleep 0.1; done');
      let undo = () => '';
      const strikes = () => {
        undo = disk[cause]();
        return runs('true');
      };
      const rig = await startRig(story([strikes, waits, runs('true')]));
      const disk = await smallDisk(rig);
      const running = disk.blackbox(['run', '--max-turns', '3', ...RUN.slice(1)]);
      await toolHasStarted(rig);

      await expect.poll(async () => (await disk.blackbox(['status'])).stderr).toContain('The newest records');
      await expect.poll(() => rig.metrics()).toMatch(/^codex_blackbox_turns_in_flight 0/m);
      await killRecorder(rig);
      writeFileSync(join(rig.project, 'go'), '');

      const result = await running;
      const receipt = expectEnd(rig, result, 12, 'blocked', 'budget_exceeded');
      expect(result.stderr).toContain('cannot write its database');
      expect(receipt.totals).toMatchObject({ ...rig.simulator.served, turns: 3 });

      undo();
      await expect.poll(() => isWaiting(rig)).toBe(false);
      const { totals } = JSON.parse((await disk.blackbox(['usage', '--json'])).stdout);
      expect(totals).toMatchObject(rig.simulator.served);
    },
  );

  test.each(FAULTS)(
    'is %s before its first use: a headless run is refused, with the way out',
    async (_fault, cause) => {
      const rig = await startRig(story([says('Done.')]));
      const disk = await smallDisk(rig);
      disk[cause]();

      const { code, stderr } = await disk.blackbox(RUN);

      expect(code).toBe(125);
      expect(stderr).toMatch(/Cannot use .* as the data folder .*Set BLACKBOX_HOME/);
    },
  );
});

test('a database that another program keeps to itself from the start is read as it stands, and written later', async () => {
  const rig = await startRig(story([says('Done.')]), { config: TWO_TURNS_A_DAY });
  await rig.open();
  await sendTurn(rig);
  await rig.blackbox(['down']);
  const holder = new Sqlite(join(rig.home, 'blackbox.db'));
  onTestFinished(() => void holder.close());
  holder.exec('PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE');

  const [up, status] = await Promise.all([rig.open(), rig.blackbox(['status'])]);

  expect(up.stderr).toContain('database is locked');
  expect(status).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('Close the program that holds it'),
  });
  expect(await sendTurn(rig)).toContain('response.completed');
  expect(await sendTurn(rig)).not.toContain('response.completed');

  holder.close();
  await expect.poll(() => isWaiting(rig)).toBe(false);
  expect(rig.turns().map(({ status }) => status)).toEqual(['completed', 'completed', 'blocked']);
});
