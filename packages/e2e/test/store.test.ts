import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { replay } from '@blackbox/core/diagnosis/diagnosis';
import { FORMAT, openDatabase } from '@blackbox/core/store/database';
import { factsOf } from '@blackbox/core/store/facts';
import { loadSession } from '@blackbox/core/store/sessions';
import { BUCKET_MS, SUM_OF_TOTALS, totalsIn } from '@blackbox/core/store/totals';
import { runs, says, spawnsAgent, waitsForAgent } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import Sqlite from 'better-sqlite3';
import { describe, expect, onTestFinished, test } from 'vitest';
import { answers, hold, killRecorder, logOf, otherVersion, sendTurn, UP } from './fixtures/recorder.ts';
import { type Rig, startRig } from './fixtures/rig.ts';

const done = () => story([says('Done.')]);
const databaseOf = (rig: Rig) => join(rig.home, 'blackbox.db');

function connect(path: string) {
  const sqlite = new Sqlite(path);
  onTestFinished(() => void sqlite.close());
  return sqlite;
}

test('totals, buckets and the stored diagnosis all agree with the facts', async () => {
  const steps = [runs('ls'), runs('false'), spawnsAgent('helper'), waitsForAgent(), says('Done.')];
  const rig = await startRig(story(steps));
  await rig.exec();
  const { session_id: id, totals } = await rig.json('status');

  const database = openDatabase(databaseOf(rig));
  onTestFinished(() => database.close());
  const session = loadSession(database, id);

  expect(database.get('PRAGMA journal_mode')).toEqual({ journal_mode: 'wal' });
  expect(database.get('PRAGMA user_version')).toEqual({ user_version: FORMAT });
  expect(totals).toMatchObject(rig.simulator.served);
  expect(totalsIn(database.get(`SELECT ${SUM_OF_TOTALS} FROM buckets`))).toEqual(totals);
  expect(database.all(`SELECT * FROM buckets WHERE starts_at % ${BUCKET_MS}`)).toEqual([]);
  expect(replay(factsOf(database, id), session.thresholds)).toEqual(session.diagnosis);
});

test('a turn in flight when the recorder is killed becomes unknown, and counts once', async () => {
  const rig = await startRig(story([says('One.'), says('Two.', { holdUntil: hold().until })]));
  await rig.open();
  await sendTurn(rig);
  sendTurn(rig).catch(() => {});
  await expect.poll(() => rig.turns().map(({ status }) => status)).toEqual(['completed', 'in_flight']);

  for (const _restart of [1, 2]) {
    await killRecorder(rig);
    await rig.open();
  }

  expect(rig.turns()).toMatchObject([{ status: 'completed' }, { status: 'unknown', usage: null }]);
  expect((await rig.json('status')).totals).toMatchObject({ turns: 2, turns_without_usage: 1 });
});

describe('a database from a newer version', () => {
  test.each([
    ['closed cleanly', ['']],
    ['left by a crash', ['', '-wal']],
  ])('%s is refused by every command, and not changed by a byte', async (_how, endings) => {
    const rig = await startRig(done());
    const source = join(rig.root, 'newer.db');
    const newer = connect(source);
    newer.exec(`PRAGMA journal_mode = WAL; CREATE TABLE future (id); PRAGMA user_version = ${FORMAT + 1}`);
    if (endings.length === 1) newer.close();
    mkdirSync(rig.home);
    for (const ending of endings) copyFileSync(source + ending, databaseOf(rig) + ending);
    const bytes = () => endings.map((ending) => readFileSync(databaseOf(rig) + ending));
    const before = bytes();

    const results = [
      await rig.blackbox(['status']),
      await rig.blackbox(['sessions']),
      await rig.blackbox(UP),
      await rig.exec(),
    ];

    expect(results.map(({ code }) => code)).toEqual([1, 1, 1, 125]);
    for (const { stderr } of results) expect(stderr).toMatch(/written by a newer Blackbox.*Upgrade/);
    expect(bytes()).toEqual(before);
  });

  test('keeps its recorder, which an older command does not replace', async () => {
    const rig = await startRig(done());
    await (await otherVersion(rig, '99.0.0'))(UP);
    connect(databaseOf(rig)).pragma(`user_version = ${FORMAT + 1}`);

    expect((await rig.blackbox(UP)).stderr).toContain('newer Blackbox');
    expect(await answers(rig.ports.api)).toBe(true);
  });
});

describe('recording never harms the traffic', () => {
  function lock(rig: Rig) {
    const holder = connect(databaseOf(rig)).exec('BEGIN IMMEDIATE');
    return () => holder.exec('ROLLBACK');
  }

  // A limit on file size fails writes as a full disk does, even for root. The short log still fits.
  async function fillDisk(rig: Rig) {
    const pid = await rig.recorderPid();
    const limit = (size: string) => spawnSync('prlimit', [`--pid=${pid}`, `--fsize=${size}:`]);
    limit('4096');
    return () => limit('unlimited');
  }

  test.for([
    ['locked', lock],
    ['unwritable', fillDisk],
  ])(
    'with the database %s, requests flow, the fault is loud, and records arrive later',
    async ([, cause], { skip }) => {
      skip(cause === fillDisk && process.platform !== 'linux');
      const rig = await startRig(done());
      await rig.open();
      const clear = await cause(rig);

      expect(await sendTurn(rig)).toContain('response.completed');
      expect(await rig.exec()).toMatchObject({ code: 0, stdout: 'Done.\n' });

      expect(rig.turns()).toEqual([]);
      expect(logOf(rig)).toContain('cannot write its database');
      expect((await rig.blackbox(UP)).stderr).toContain('cannot write its database');
      expect(await rig.metrics()).toMatch(/^codex_blackbox_records_waiting [1-9]/m);

      clear();
      await expect.poll(() => rig.metrics()).toMatch(/^codex_blackbox_records_waiting 0/m);
      expect(rig.turns()).toMatchObject([{ status: 'completed' }, { status: 'completed' }]);
      expect((await rig.blackbox(UP)).stderr).not.toContain('problem');
    },
  );

  test('`down` tells of records that it could not save', async () => {
    const rig = await startRig(done());
    await rig.open();
    lock(rig);
    await sendTurn(rig);

    expect((await rig.blackbox(['down'])).stderr).toMatch(/dropped \d+ records/);
  });
});
