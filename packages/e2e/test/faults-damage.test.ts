import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { runs, says } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import Sqlite from 'better-sqlite3';
import { expect, test } from 'vitest';
import { getJson } from './fixtures/api.ts';
import { doctorCheck } from './fixtures/machine.ts';
import { expectEnd, toolHasStarted, UNSANDBOXED, WITH_RECEIPT } from './fixtures/processes.ts';
import { killRecorder, sendTurn } from './fixtures/recorder.ts';
import { type Rig, startRig } from './fixtures/rig.ts';

const PAGE = 4096;
const ENDINGS = ['', '-wal', '-shm'];

const databaseOf = (rig: Rig) => join(rig.home, 'blackbox.db');
const setAsideIn = (rig: Rig) =>
  readdirSync(rig.home)
    .filter((name) => name.startsWith('damaged-'))
    .sort()
    .map((name) => join(rig.home, name));

/** Folds the log into the file, and then spoils the first page of a table, as a failing disk would. */
function spoil(rig: Rig, table: string) {
  const sqlite = new Sqlite(databaseOf(rig));
  const page = Number(sqlite.prepare('SELECT rootpage FROM sqlite_schema WHERE name = ?').pluck().get(table));
  expect(sqlite.pragma('wal_checkpoint(TRUNCATE)')).toMatchObject([{ busy: 0 }]);
  sqlite.close();
  const where = [`of=${databaseOf(rig)}`, `bs=${PAGE}`, `seek=${page - 1}`, 'conv=notrunc'];
  execFileSync('dd', where, { input: Buffer.alloc(PAGE, 0xff), stdio: 'pipe' });
}

test('a file that is no database is named by every report, then set aside unchanged, and a run is recorded', async () => {
  const rig = await startRig(story([says('Done.')]));
  await rig.open();
  await killRecorder(rig);
  for (const ending of ENDINGS)
    writeFileSync(databaseOf(rig) + ending, `not a database${ending}`.repeat(999));
  const before = ['', '-wal'].map((ending) => readFileSync(databaseOf(rig) + ending));

  for (const command of ['status', 'sessions', 'postmortem', 'usage']) {
    const { code, stderr } = await rig.blackbox([command]);
    expect(code).toBe(1);
    expect(stderr).toMatch(
      /^blackbox: Cannot use .*blackbox\.db: file is not a database\..*`blackbox up`.*\n$/,
    );
  }
  const result = await rig.exec(WITH_RECEIPT);

  expectEnd(rig, result, 0, 'completed', null);
  const [file, shm, wal] = setAsideIn(rig);
  expect([shm, wal]).toEqual([`${file}-shm`, `${file}-wal`]);
  expect([file, wal].map((path) => readFileSync(path))).toEqual(before);
  expect(rig.turns()).toMatchObject([{ status: 'completed' }]);

  expect(result.stderr).toContain(`set aside as ${file}`);
  expect(await rig.blackbox(['status'])).toMatchObject({ code: 0, stderr: expect.stringContaining(file) });
  expect(await doctorCheck(rig, 'database')).toMatchObject({
    status: 'failed',
    fix: expect.stringContaining('import'),
  });
  expect((await getJson(rig, '/api/now')).problems).toEqual([expect.stringContaining(file)]);
  expect(await rig.metrics()).toContain('records_dropped_total{reason="database_damaged"} 1');

  rmSync(file);
  expect((await rig.blackbox(['status'])).stderr).toBe('');
});

test('damage under a run is set aside; the run, a watcher and the budgets go on, and an import restores the usage', async () => {
  const waits = runs('touch started; until [ -e go ]; do sleep 0.1; done');
  const rig = await startRig(story([waits, runs('true')]), { config: '[guard.day]\nmax_turns = 3\n' });
  const running = rig.blackbox(['run', ...WITH_RECEIPT, ...UNSANDBOXED]);
  await toolHasStarted(rig);
  await expect.poll(() => rig.turns()[0]?.status).toBe('completed');
  const watcher = rig.blackbox(['watch', '--json'], { env: { CODEX_HOME: undefined } });
  await expect.poll(() => watcher.output.stdout).toContain('turn_summary');
  await getJson(rig, '/api/now');

  spoil(rig, 'turns');
  writeFileSync(join(rig.project, 'go'), '');

  const result = await running;
  expect(expectEnd(rig, result, 12, 'blocked', 'budget_exceeded').totals).toMatchObject(rig.simulator.served);
  expect(result.stderr).toMatch(/set aside|malformed/);
  await expect.poll(() => setAsideIn(rig)).toHaveLength(3);
  await expect
    .poll(() => rig.turns().map(({ status }) => status))
    .toEqual(['completed', 'completed', 'blocked']);
  await expect.poll(() => watcher.output.stdout).toContain('session_end');
  expect((await getJson(rig, '/api/now')).recent).toHaveLength(1);
  expect((await rig.json('usage')).totals).toMatchObject({ ...rig.simulator.served, turns: 3 });

  await rig.blackbox(['down']);
  expectEnd(rig, await rig.exec(WITH_RECEIPT), 12, 'blocked', 'budget_exceeded');
  expect(rig.simulator.served.turns).toBe(3);
});

test('damage that only a report meets is set aside by the next recorder, which keeps the budget of the day', async () => {
  const rig = await startRig(story([says('Done.')]), { config: '[guard.day]\nmax_turns = 2\n' });
  await rig.open();
  await sendTurn(rig);
  await rig.blackbox(['down']);
  spoil(rig, 'quota');

  expect(await doctorCheck(rig, 'database')).toMatchObject({ detail: expect.stringContaining('malformed') });
  expect((await rig.open()).stderr).toContain('set aside');

  expect(await sendTurn(rig)).toContain('response.completed');
  expect(await sendTurn(rig)).not.toContain('response.completed');
  const old = new Sqlite(setAsideIn(rig)[0], { readonly: true });
  expect(old.prepare('SELECT count(*) FROM turns').pluck().get()).toBe(1);
  old.close();
});
