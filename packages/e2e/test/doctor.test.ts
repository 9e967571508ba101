import { chmodSync, cpSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { says } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import { expect, test } from 'vitest';
import { doctorCheck, doctorStatuses, holdPort } from './fixtures/machine.ts';
import { type RigOptions, ROOT, startRig } from './fixtures/rig.ts';

function rigWithoutDocker(options: RigOptions = {}) {
  return startRig(story([says('Done.')]), {
    ...options,
    env: { DOCKER_HOST: 'unix:///dev/null/absent.sock' },
  });
}

test('a new machine without Docker passes, and no model turn is spent', async () => {
  const rig = await rigWithoutDocker();

  const { code, stdout } = await rig.blackbox(['doctor']);

  expect(code, stdout).toBe(0);
  expect(stdout).toMatch(/^ok +codex +\d+\.\d+\.\d+ at /m);
  expect(stdout).toMatch(/^skipped +docker +Docker is not/m);
  expect(await rig.json('doctor')).toMatchObject({ schema: 1, ok: true });
  expect(rig.simulator.served.turns).toBe(0);
});

test('a recorder that up started passes while it answers, and fails once it is gone', async () => {
  const rig = await rigWithoutDocker();
  await rig.blackbox(['up', '--no-stack']);
  expect(await doctorStatuses(rig)).toMatchObject({ recorder: 'ok', ports: 'ok', 'data-folder': 'ok' });

  process.kill(await rig.recorderPid(), 'SIGKILL');

  await expect
    .poll(() => doctorCheck(rig, 'recorder'))
    .toMatchObject({ status: 'failed', fix: expect.stringContaining('blackbox up') });
});

test("a user's port that is taken fails, with its holder and the fix", async () => {
  const rig = await rigWithoutDocker();
  await holdPort(rig.ports.proxy);

  const { code, stdout } = await rig.blackbox(['doctor']);

  expect(code).toBe(1);
  expect(stdout).toMatch(
    new RegExp(`^failed +ports .*BLACKBOX_PROXY_PORT.*pid ${process.pid}.*\n +Fix: Free it`, 'm'),
  );
});

test('a bad setting and an open data folder are each named, and the other checks still run', async () => {
  const rig = await rigWithoutDocker({ config: 'grafana_prot = 3001' });
  chmodSync(rig.home, 0o755);

  expect(await doctorStatuses(rig)).toMatchObject({
    settings: 'failed',
    'data-folder': 'warning',
    codex: 'ok',
  });
  expect((await doctorCheck(rig, 'settings'))?.detail).toContain('Did you mean grafana_port?');
});

test('a data folder that cannot be made, and a missing Codex, fail with their fixes', async () => {
  const rig = await rigWithoutDocker();
  writeFileSync(join(rig.root, 'file'), '');

  const { stdout } = await rig.blackbox(['doctor'], {
    env: { PATH: rig.root, BLACKBOX_HOME: join(rig.root, 'file/home') },
  });

  expect(stdout).toMatch(/^failed +data-folder .*\n +Fix: Set BLACKBOX_HOME/m);
  expect(stdout).toMatch(/^failed +codex .*\n +Fix: Install Codex/m);
});

test('an install whose SQLite binding was never built is told how to build it', async () => {
  const rig = await rigWithoutDocker();
  const install = join(rig.root, 'install');
  mkdirSync(install);
  const sqlite = ['better-sqlite3/package.json', 'better-sqlite3/lib', 'bindings', 'file-uri-to-path'];
  for (const path of ['package.json', 'dist', ...sqlite.map((part) => `node_modules/${part}`)])
    cpSync(join(ROOT, path), join(install, path), { recursive: true, dereference: true });

  const { code, stdout } = await rig.start(process.execPath, [join(install, 'dist/blackbox.js'), 'doctor']);

  expect(code).toBe(1);
  expect(stdout).toMatch(/^failed +sqlite .*binding is missing.*/m);
  expect(stdout).toContain(`Fix: Run \`npm run install --prefix ${install}/node_modules/better-sqlite3\`.`);
});
