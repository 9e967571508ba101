import { statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { runs, says } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import { expect, test } from 'vitest';
import { seedHome } from '../bench/lib/seed.ts';
import { startRig } from './fixtures/rig.ts';
import { sessionFiles } from './fixtures/session-files.ts';

const work = () => story([runs('ls'), says('Done.')]);

test('totals outlive pruned turns, which are not imported again, while later turns are', async () => {
  const rig = await startRig(work());
  await rig.codex(['exec', 'Only in a file.']);
  await rig.blackbox(['import']);
  await rig.exec();

  expect(await rig.json('prune', '--older-than', '1d')).toMatchObject({ sessions: 0, runs: 0 });
  expect(await rig.json('prune', '--older-than', '1ms', '--dry-run')).toMatchObject({
    sessions: 2,
    turns: 4,
    runs: 1,
  });
  expect(rig.turns()).toHaveLength(2);
  expect((await rig.blackbox(['prune', '--older-than', '1ms'])).stdout).toContain(
    'Deleted 2 sessions with 4 turns, and 1 run.',
  );

  for (const table of ['turns', 'facts', 'runs', 'events']) expect(rig.stored(table), table).toEqual([]);
  expect((await rig.json('sessions')).sessions).toEqual([]);
  for (const path of sessionFiles(rig)) utimesSync(path, 1, 1);
  expect(await rig.json('import')).toMatchObject({ files_read: 2, totals: { turns: 0 } });
  expect((await rig.json('usage')).totals).toMatchObject(rig.simulator.served);
  expect(await rig.json('prune', '--older-than', '1ms')).toMatchObject({ sessions: 0 });

  await rig.codex(['exec', 'resume', '--last', 'Go on.']);
  expect((await rig.json('usage')).totals).toMatchObject({ ...rig.simulator.served, turns: 5 });
  expect((await rig.json('postmortem')).turns).toHaveLength(1);
});

test('a live session is never pruned', async () => {
  const rig = await startRig(story([says('Never.', { holdUntil: new Promise(() => {}) })]));
  rig.exec();
  await expect.poll(() => rig.turns().length, { timeout: 30_000 }).toBe(1);

  expect(await rig.json('prune', '--older-than', '1ms')).toMatchObject({ sessions: 0, runs: 0 });
  expect(rig.turns()).toHaveLength(1);
});

test('pruning gives the space back', async () => {
  const rig = await startRig(work());
  seedHome(rig.home, 30, 200);
  const size = () => statSync(join(rig.home, 'blackbox.db')).size;
  const before = size();

  await rig.blackbox(['prune', '--older-than', '1h']);

  expect(size()).toBeLessThan(before / 4);
  expect((await rig.json('usage')).totals.turns).toBe(6000);
});

test('the recorder keeps everything until `retention` is set, and then prunes by itself', async () => {
  const rig = await startRig(work());
  seedHome(rig.home, 30, 100);
  await rig.blackbox(['up', '--no-stack']);
  await rig.exec();
  const listed = async () => (await rig.json('sessions', '--limit', '99')).sessions.length;
  expect(await listed()).toBe(31);

  // The seeded sessions last 1,000 seconds each, up to now.
  rig.configure('retention = "1h"');

  await expect.poll(listed, { timeout: 30_000 }).toBe(5);
  expect((await rig.json('usage')).totals.turns).toBe(3002);
});

test.each([[[]], [['--older-than', '30']], [['--older-than', '3M']], [['--older-than', 'soon']]])(
  'prune %j is refused, and deletes nothing',
  async (flags) => {
    const rig = await startRig(work());
    seedHome(rig.home, 3, 100);

    expect(await rig.blackbox(['prune', ...flags])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('90d'),
    });
    expect(rig.turns()).toHaveLength(300);
  },
);
