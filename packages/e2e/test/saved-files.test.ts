import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { says } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import { expect, test } from 'vitest';
import { startRig } from './fixtures/rig.ts';

const asOnWindows = (text: string) => `\uFEFF\r\n${text.replaceAll('\n', ' \r\n\r\n')}`;
const asUtf16 = (text: string) => Buffer.from(`\uFEFF${text}`, 'utf16le');

test("Codex's config, a receipt and a plan work with a byte order mark, CRLF and blank lines", async () => {
  const rig = await startRig(story([says('Done.')]), { transport: 'sse' });
  const [config, receipt, plan] = [
    join(rig.codexHome, 'config.toml'),
    join(rig.root, 'r.json'),
    join(rig.root, 'plan'),
  ];
  writeFileSync(config, asOnWindows(readFileSync(config, 'utf8')));

  expect((await rig.exec(['--label', 'café', '--receipt', receipt])).code).toBe(0);
  writeFileSync(receipt, asOnWindows(readFileSync(receipt, 'utf8')));
  writeFileSync(plan, asOnWindows('café\n'.normalize('NFD')));

  expect(await rig.json('runs', '--plan', plan, receipt)).toMatchObject({
    complete: true,
    runs: [{ totals: rig.simulator.served }],
  });
});

test('a file that cannot be used is named, with the cause', async () => {
  const rig = await startRig(story([]));
  const receipt = {
    schema: 1,
    run_id: 'a',
    started_at: '2027-01-02T10:00:00Z',
    verdict: 'failed',
    totals: {},
    timings: {},
  };
  const [file, config] = [join(rig.root, 'saved'), join(rig.codexHome, 'config.toml')];

  for (const [path, bytes, args, cause] of [
    [file, asUtf16('one'), ['runs', '--plan', file], /saved is not UTF-8 text/],
    [file, '', ['runs', '--plan', rig.codexHome], /Cannot read .*codex: .*directory/],
    [file, asUtf16(JSON.stringify(receipt)), ['runs', file], /saved is not UTF-8 text/],
    [file, JSON.stringify(receipt).slice(0, -9), ['runs', file], /saved is not a receipt: it is not JSON/],
    [
      file,
      JSON.stringify({ ...receipt, started_at: 'noon' }),
      ['runs', file],
      /started_at is missing or wrong/,
    ],
    [config, asUtf16('model = "a"'), ['config', 'codex'], /config\.toml cannot be read as TOML in UTF-8/],
  ] as const) {
    writeFileSync(path, bytes);
    expect(await rig.blackbox([...args])).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringMatching(cause),
    });
  }
});
