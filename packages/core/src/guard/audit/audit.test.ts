import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { planPrune, pruneSteps } from '../../history/prune.ts';
import { homeAt } from '../../home/paths.ts';
import { openDatabase } from '../../store/database.ts';
import { appendDecision } from './append.ts';
import { verifyAudit } from './verify.ts';

/** Five denials, at the times 1 to 5. */
async function startLog() {
  const home = homeAt(mkdtempSync(join(tmpdir(), 'blackbox-audit-')));
  const database = openDatabase(home.database);
  onTestFinished(() => {
    database.close();
    rmSync(home.folder, { recursive: true });
  });
  const append = (at: number) => appendDecision(database, home, { at, session_id: 'one', outcome: 'deny' });
  for (const at of [1, 2, 3, 4, 5]) await append(at);

  const verify = () => verifyAudit(database, home);
  return {
    home,
    database,
    append,
    verify,
    faults: () => verify().faults.map(({ kind, number }) => `${kind} ${number}`),
    prune: (before: number) => [...pruneSteps(database, home, planPrune(database, home, before))],
  };
}

test.each([
  ["UPDATE audit SET record = replace(record, 'deny', 'allow') WHERE number = 3", ['edited 3']],
  ["UPDATE audit SET record = 'not JSON' WHERE number = 5", ['edited 5']],
  ["UPDATE audit SET session_id = 'other' WHERE number = 2", ['edited 2']],
  ['DELETE FROM audit WHERE number = 3', ['removed 4']],
  ['DELETE FROM audit WHERE number <= 2', ['removed 3']],
  ['DELETE FROM audit WHERE number >= 4', ['cut 3']],
  ['DELETE FROM audit', ['cut 0']],
  [
    'UPDATE audit SET number = -number WHERE number IN (2, 3); UPDATE audit SET number = 5 + number WHERE number = -3; UPDATE audit SET number = 3 WHERE number = -2',
    ['moved 2', 'moved 3', 'unchained 4'],
  ],
  [
    `DELETE FROM audit WHERE number = 1; INSERT INTO settings VALUES ('audit_pruned', '{"number":1}')`,
    ['removed 2'],
  ],
])('verify finds %s, also after more entries', async (sql, expected) => {
  const log = await startLog();
  expect(log.verify()).toMatchObject({ entries: 5, faults: [] });

  log.database.execute(sql);
  expect(log.faults()).toEqual(expected);

  await log.append(6);
  expect(log.faults()).toHaveLength(expected.length);
});

test('a cut end cannot be hidden by changing the seal, or by taking the key', async () => {
  const log = await startLog();
  log.database.execute('DELETE FROM audit WHERE number = 5');

  writeFileSync(log.home.auditSeal, JSON.stringify(log.verify().head));
  expect(log.faults()).toEqual(['unsealed 4']);
  await log.append(6);
  expect(log.faults()).toEqual(['unchained 5']);
  rmSync(log.home.auditKey);
  expect(log.faults()).toEqual(['unsealed 0']);
});

test('prune shortens the log from its start, and the chain goes on from there', async () => {
  const log = await startLog();

  log.prune(3);
  expect(log.verify()).toMatchObject({ entries: 3, pruned: { number: 2, faults: 0 }, faults: [] });
  log.prune(99);
  await log.append(100);
  expect(log.verify()).toMatchObject({ entries: 1, head: { number: 6 }, faults: [] });
});

test('prune remembers the faults of what it deletes', async () => {
  const log = await startLog();
  log.database.execute("UPDATE audit SET record = json_set(record, '$.at', 0) WHERE number = 3");

  log.prune(3);

  expect(log.verify().pruned).toMatchObject({ number: 3, faults: 1 });
});
