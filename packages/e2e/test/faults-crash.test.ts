import { fork } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { totalsOf } from '@blackbox/core/model/turn';
import { addTotals, NO_TOTALS } from '@blackbox/core/model/usage';
import type { StartOrder } from '@blackbox/core/recorder/protocol';
import { recoverWork } from '@blackbox/core/runs/recovery';
import { isLocked, openDatabase } from '@blackbox/core/store/database';
import { SUM_OF_TOTALS, totalsIn } from '@blackbox/core/store/totals';
import { runs, says } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import Sqlite from 'better-sqlite3';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { expectEnd, toolHasStarted, UNSANDBOXED, WITH_RECEIPT } from './fixtures/processes.ts';
import { answers, hold, killRecorder, sendTurn } from './fixtures/recorder.ts';
import { type Rig, ROOT, startRig, TRANSPORTS } from './fixtures/rig.ts';

const delays = (count: number, longestMs: number) =>
  fc.sample(fc.noBias(fc.nat(longestMs)), { seed: 9, numRuns: count });

function open(rig: Rig) {
  const database = openDatabase(join(rig.home, 'blackbox.db'));
  onTestFinished(() => database.close());
  return database;
}

/** Loads a recorder while the last one still works, which saves most of the time that `up` would take. */
function loadRecorder(rig: Rig) {
  const child = fork(join(ROOT, 'dist/recorder.js'), { execArgv: [], stdio: 'ignore' });
  onTestFinished(() => void child.kill('SIGKILL'));
  const order: StartOrder = {
    folder: rig.home,
    ports: {
      proxy: { port: rig.ports.proxy, setBy: 'the test' },
      api: { port: rig.ports.api, setBy: 'the test' },
    },
    resident: true,
    open: { route: { upstream: { baseUrl: rig.simulator.url } } },
  };
  return async () => {
    await expect.poll(() => isLocked(join(rig.home, 'recorder.lock')), { interval: 5 }).toBe(false);
    child.send(order);
    expect((await once(child, 'message'))[0]).toEqual({ outcome: 'listening' });
  };
}

/** The file is whole, and every sum in it is that of the turns. */
function expectSound(rig: Rig) {
  const database = open(rig);
  const onWire = rig.stored('turns').filter(({ transport }) => transport !== null);
  const { cost_usd: _, ...ofTurns } = onWire.map(totalsOf).reduce(addTotals, NO_TOTALS);
  const sum = (from: string) => totalsIn(database.get(`SELECT ${SUM_OF_TOTALS} FROM ${from}`));

  expect(database.all('PRAGMA integrity_check')).toEqual([{ integrity_check: 'ok' }]);
  expect(sum('buckets WHERE NOT imported')).toMatchObject(ofTurns);
  expect(sum('sessions')).toEqual(sum('buckets'));
  expect(rig.turns().filter(({ status }) => status === 'in_flight')).toEqual([]);
}

test('killed 50 times under load, the recorder keeps every turn whose end a client saw', async () => {
  // A client with no session file has only the record made at the start, and a model takes longer than that write.
  const rig = await startRig(() => says('Done.', { holdUntil: startIsStored(), deltas: 5, deltaPauseMs: 2 }));
  const startIsStored = async () => {
    const session = rig.simulator.requests.at(-1).threadId;
    const sql = 'SELECT 1 FROM turns WHERE session_id = ?';
    for (let tries = 0; tries < 3000 && !isOver && !stored.get(sql, session); tries += 1) await sleep(10);
  };
  await rig.open();
  const stored = open(rig);
  const seen: string[] = [];
  let isOver = false;

  const clients = Array.from({ length: 6 }, async (_, client) => {
    for (let turn = 0; turn < 20_000 && !isOver; turn += 1) {
      const session = `client-${client}-turn-${turn}`;
      const reply = await sendTurn(rig, { session }).catch(() => sleep(50, ''));
      if (reply.includes('response.completed')) seen.push(session);
    }
  });
  for (const delay of delays(50, 100)) {
    const startNext = loadRecorder(rig);
    const before = seen.length;
    await expect.poll(() => seen.length, { interval: 5 }).toBeGreaterThan(before);
    await sleep(delay);
    await killRecorder(rig);
    await startNext();
  }
  const checked = [...seen];
  isOver = true;
  await Promise.all(clients);
  await rig.blackbox(['down', '--force']);

  expectSound(rig);
  const turns = new Map(rig.turns().map((turn) => [turn.session_id, turn]));
  expect(turns.size).toBe(rig.turns().length);
  expect(checked.filter((session) => !/completed|unknown/.test(turns.get(session)?.status))).toEqual([]);
  expect(rig.turns().filter(({ status }) => status === 'unknown').length).toBeGreaterThan(25);
}, 240_000);

test.each(TRANSPORTS)(
  'killed again and again under Codex over %s, a run counts just what Codex counts',
  async (transport) => {
    let isOver = false;
    let count = 0;
    const rig = await startRig(() => (isOver ? says('Done.') : runs(`echo ${count++}`, { deltas: 3 })), {
      transport,
    });
    const running = rig.blackbox(['run', ...WITH_RECEIPT, ...UNSANDBOXED, '--json']);

    for (const delay of delays(5, 100)) {
      // Codex gives up on a turn that fails time after time, so each kill waits for one to get through.
      const before = count;
      await expect.poll(() => count, { interval: 5 }).toBeGreaterThan(before + 1);
      await sleep(delay);
      await killRecorder(rig);
    }
    isOver = true;

    const result = await running;
    const { totals } = expectEnd(rig, result, 0, 'completed', null);
    const { input_tokens, output_tokens } = JSON.parse(result.stdout.trim().split('\n').at(-1)).usage;
    expect(totals).toMatchObject({ input_tokens, output_tokens });
    expect((await rig.json('status')).totals).toMatchObject({ input_tokens, output_tokens });
    expect((await rig.json('usage')).totals).toMatchObject({ input_tokens, output_tokens });
    expectSound(rig);
  },
);

test.each(['its end', 'all of it'])(
  "where a crash loses %s, a run's only turn is recovered from the session file",
  async (lost) => {
    const reply = hold();
    const rig = await startRig(story([says('Done.', { holdUntil: reply.until })]));
    await rig.open();
    // What waits for a lock is lost in a crash, as is what has been gathered for the next write.
    const holder = new Sqlite(join(rig.home, 'blackbox.db'));
    if (lost === 'all of it') holder.exec('BEGIN IMMEDIATE');
    const check = 'touch started; until [ -e go ]; do sleep 0.1; done';
    const running = rig.exec([...WITH_RECEIPT, '--verify', check]);
    if (lost === 'its end') {
      await expect.poll(() => rig.turns()[0]?.response_id).toBeTypeOf('string');
      holder.exec('BEGIN IMMEDIATE');
    }
    reply.release();
    await toolHasStarted(rig);

    process.kill(await rig.recorderPid(), 'SIGKILL');
    holder.close();
    await expect.poll(() => answers(rig.ports.api)).toBe(true);
    writeFileSync(join(rig.project, 'go'), '');

    const served = { ...rig.simulator.served, turns: 1, turns_without_usage: 0 };
    const receipt = expectEnd(rig, await running, 0, 'verified', null);
    expect(receipt.totals).toMatchObject(served);
    expect(await rig.json('status')).toMatchObject({ state: 'ended', totals: served });
    expect((await rig.json('usage')).totals).toMatchObject(served);
    // Had the supervisor not heard of the turn either, the file alone would show that there was work.
    const work = recoverWork(open(rig), rig.stored('runs')[0], [receipt.session_id], {}, () => 'hash');
    expect(work).toMatchObject({ turns_with_output: 1, totals: served });
  },
);
