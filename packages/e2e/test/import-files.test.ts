import { appendFileSync, cpSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { openDatabase } from '@blackbox/core/store/database';
import { runs, says } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import { Zstd } from '@hpcc-js/wasm-zstd';
import { expect, test } from 'vitest';
import { BLACKBOX, startRig } from './fixtures/rig.ts';
import { sessionFiles, threadIdOf, writeSessionFile } from './fixtures/session-files.ts';

async function afterOneSession(codexVersion = 'newest') {
  const rig = await startRig(story([runs('ls'), runs('pwd'), says('Done.')]), { codexVersion });
  await rig.codex(['exec', 'Do the task.']);
  const [path] = sessionFiles(rig);
  return { rig, path, text: readFileSync(path, 'utf8') };
}

const totals = async (rig) => (await rig.json('usage')).totals;

test('a file that is archived, compressed or copied counts once, and its detail is still found', async () => {
  const { rig, path } = await afterOneSession();
  await rig.blackbox(['import']);

  const archived = join(rig.codexHome, 'archived_sessions', basename(path));
  mkdirSync(join(rig.codexHome, 'archived_sessions'));
  writeFileSync(`${archived}.zst`, (await Zstd.load()).compress(readFileSync(path)));
  cpSync(path, join(rig.root, 'backup', 'copy.jsonl'));
  rmSync(path);

  expect((await rig.json('postmortem')).tool_results).toMatchObject([{ program: 'ls' }, { program: 'pwd' }]);
  expect(await rig.json('import')).toMatchObject({ files_read: 1, totals: { turns: 0 } });
  expect(await rig.json('import', join(rig.root, 'backup'))).toMatchObject({
    files_read: 1,
    totals: { turns: 0 },
  });
  expect(await totals(rig)).toMatchObject(rig.simulator.served);

  rmSync(rig.home, { recursive: true });
  expect((await rig.json('import')).totals).toMatchObject(rig.simulator.served);
});

test('a session outlives its file', async () => {
  const { rig, path } = await afterOneSession();
  await rig.blackbox(['import']);
  rmSync(path);

  const report = await rig.json('postmortem');

  expect(report).toMatchObject({ totals: rig.simulator.served, findings: [] });
  expect(report.turns).toHaveLength(3);
});

test('a cut last line is reported, and read once it is whole', async () => {
  const { rig, path, text } = await afterOneSession('0.135.0');
  const cut = text.lastIndexOf('last_token_usage');
  writeFileSync(path, text.slice(0, cut));

  const early = await rig.blackbox(['import']);
  expect(early).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('in 2 turns'),
    stderr: expect.stringContaining('the last, is cut'),
  });

  appendFileSync(path, text.slice(cut));
  expect(await rig.json('import')).toMatchObject({ totals: { turns: 1 }, problems: [] });
  expect(await totals(rig)).toMatchObject(rig.simulator.served);
});

test('a damaged line costs only itself, and is named', async () => {
  const { rig, path, text } = await afterOneSession('0.135.0');
  const lines = text.split('\n');
  const index = lines.findIndex((line) => line.includes('last_token_usage'));
  const lost = JSON.parse(lines[index]).payload.info.last_token_usage.total_tokens;
  lines[index] = lines[index].replace('"info":', '"info"\0\0');
  lines[0] = lines[0].slice(0, 50);
  writeFileSync(path, lines.join('\n'));

  const report = await rig.json('import');

  expect(report.problems).toEqual([`${path}: skipped 2 damaged lines (1, ${index + 1}).`]);
  expect(report.totals.total_tokens).toBe(rig.simulator.served.total_tokens - lost);
  expect((await rig.json('status')).session_id).toBe(threadIdOf(path));
});

test('a file saved with a byte order mark, CRLF, blank lines or sorted keys reads the same', async () => {
  const { rig, text } = await afterOneSession();
  const sorted = (_key, value) =>
    value?.constructor === Object ? Object.fromEntries(Object.entries(value).sort()) : value;
  const lines = text.trimEnd().split('\n');
  const variants = [
    `\ufeff${lines.join('\r\n\r\n')}`,
    lines.map((line) => JSON.stringify(JSON.parse(line), sorted)).join('\n'),
  ];

  for (const variant of variants) {
    rmSync(rig.home, { recursive: true, force: true });
    writeFileSync(join(rig.root, 'saved.txt'), variant);
    expect(await rig.json('import', join(rig.root, 'saved.txt'))).toMatchObject({
      totals: rig.simulator.served,
      problems: [],
    });
    expect((await rig.json('status')).session_id).toBe(JSON.parse(lines[0]).payload.id);
  }
});

test('a damaged zstd file is reported, and the others are read', async () => {
  const { rig, path } = await afterOneSession();
  writeFileSync(path.replace('rollout', 'other').concat('.zst'), 'not zstd at all, by any reading');

  const report = await rig.json('import');

  expect(report).toMatchObject({
    totals: rig.simulator.served,
    problems: [expect.stringContaining('could not be read to its end')],
  });
});

const tokens = (input, output) => ({
  input_tokens: input,
  cached_input_tokens: 0,
  output_tokens: output,
  total_tokens: input + output,
});
const count = (time, total, last) => [
  time,
  'event_msg',
  { type: 'token_count', info: { total_token_usage: total, last_token_usage: last } },
];
const ids = [1, 2, 3].map((digit) => `${digit}1111111-1111-4111-8111-111111111111`);

test('in the oldest files, repeats and a copied history are left out, and totals alone serve', async () => {
  const rig = await startRig(story([]));
  const context = (time) => [time, 'turn_context', { model: 'gpt-5' }];
  writeSessionFile(rig, ids[0], [
    ['10:00:00', 'session_meta', { id: ids[0], cwd: '/gone/shop' }],
    context('10:00:01'),
    ['10:00:02', 'event_msg', { type: 'token_count', info: null }],
    count('10:00:05', tokens(1000, 10), tokens(1000, 10)),
    count('10:00:06', tokens(1000, 10), tokens(1000, 10)),
    count('10:00:09', tokens(3000, 30)),
  ]);
  writeSessionFile(rig, ids[1], [
    ['11:00:00.000', 'session_meta', { id: ids[1], forked_from_id: ids[0] }],
    context('11:00:00.001'),
    count('11:00:00.001', tokens(1000, 10), tokens(1000, 10)),
    count('11:00:00.002', tokens(3000, 30)),
    count('11:00:07', tokens(7000, 70)),
  ]);

  const { rows } = await rig.json('usage', '--by', 'session');

  expect(rows).toMatchObject([
    { key: ids[1], totals: { turns: 1, total_tokens: 4040 } },
    { key: ids[0], project: '/gone/shop', totals: { turns: 2, total_tokens: 3030, unpriced_turns: 0 } },
  ]);
});

test("an older subagent's subagent counts in the root's session", async () => {
  const rig = await startRig(story([]));
  for (const [depth, id] of ids.entries()) {
    const source =
      depth === 0
        ? 'cli'
        : { subagent: { thread_spawn: { parent_thread_id: ids[depth - 1], depth, agent_role: 'reviewer' } } };
    writeSessionFile(rig, id, [
      ['10:00:00', 'session_meta', { id, source }],
      count('10:00:05', tokens(100, 1), tokens(100, 1)),
    ]);
  }

  expect((await rig.json('usage', '--by', 'session')).rows).toMatchObject([
    { key: ids[0], totals: { turns: 3 } },
  ]);
  expect((await rig.json('usage', '--by', 'purpose')).rows.map(({ key }) => key)).toEqual([
    'subagent',
    'user',
  ]);
});

test('imports that are killed halfway, or run at once, end with exact totals', async () => {
  const { rig, path, text } = await afterOneSession();
  const COPIES = 800;
  for (let copy = 1; copy < COPIES; copy += 1) {
    const id = threadIdOf(path).slice(0, -4) + String(copy).padStart(4, 'z');
    writeFileSync(path.replace(threadIdOf(path), id), text.replaceAll(threadIdOf(path), id));
  }
  mkdirSync(rig.home);
  const database = openDatabase(join(rig.home, 'blackbox.db'));
  const filesDone = () => database.get('SELECT count(*) AS done FROM session_files').done;

  const killed = rig.blackbox(['import']);
  await expect.poll(filesDone, { interval: 1, timeout: 30_000 }).toBeGreaterThan(0);
  killed.child.kill('SIGKILL');
  await killed;
  await Promise.all([rig.blackbox(['import']), rig.blackbox(['usage'])]);
  database.close();

  expect((await totals(rig)).total_tokens).toBe(COPIES * rig.simulator.served.total_tokens);
});

test('usage that the recorder missed is recovered from the file', async () => {
  const rig = await startRig(story([runs('ls'), says('Done.')]));
  await rig.exec();
  await rig.blackbox(['down']);
  // As a recorder leaves it that is killed between forwarding a reply's end and storing it.
  const lost = rig.turns().at(-1);
  const database = openDatabase(join(rig.home, 'blackbox.db'));
  database.execute(`DELETE FROM buckets; UPDATE sessions SET exited = 0, turns = 0, total_tokens = 0;
    UPDATE turns SET in_flight = 1, end_order = NULL, record = json_set(record, '$.status', 'in_flight', '$.usage', NULL) WHERE id = ${lost.id}`);
  database.close();
  await rig.blackbox(['up', '--no-stack']);

  expect(await rig.json('import')).toMatchObject({ recovered: 1, totals: { turns: 0 } });
  expect(rig.turns().at(-1)).toMatchObject({ id: lost.id, status: 'completed', usage: lost.usage });
  expect(await totals(rig)).toMatchObject({ ...lost.usage, turns: 1, turns_without_usage: 0 });
});

test('with no files it says where it looked, and makes nothing; a wrong path is an error', async () => {
  const rig = await startRig(story([]));

  expect(await rig.blackbox(['import'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining(`no session files in ${rig.codexHome}`),
  });
  expect(await rig.blackbox(['import', 'nowhere'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('nowhere'),
  });
  expect(existsSync(rig.home)).toBe(false);
});

function writeShortSessions(rig, numbers: number[]) {
  const info = { last_token_usage: { input_tokens: 90, output_tokens: 10 } };
  for (const number of numbers) {
    const id = `00000000-0000-4000-8000-${String(number).padStart(12, '0')}`;
    writeSessionFile(rig, id, [
      ['10:00:00', 'session_meta', { id }],
      ['10:00:05', 'event_msg', { type: 'token_count', info }],
    ]);
  }
}

test('a terminal shows the progress of an import and then clears it, and a pipe gets none', async () => {
  const rig = await startRig(story([]), { env: { TERM: 'xterm' } });
  writeShortSessions(rig, [...Array(100).keys()]);

  const { stdout } = await rig.start('script', [
    '-qec',
    `'${process.execPath}' '${BLACKBOX}' import`,
    '/dev/null',
  ]);
  const [, bar, summary] = stdout.split('\r\x1b[K');
  expect(bar).toMatch(/^█+·+ 64 of 100 /);
  expect(summary).toMatch(/^Imported 10,000 tokens in 100 turns of 100 sessions/);

  rmSync(rig.home, { recursive: true });
  expect(await rig.blackbox(['import'])).toMatchObject({ code: 0, stderr: '' });
});

test("the dashboard's Overview picks up a session file that came after the last import", async () => {
  const rig = await startRig(story([]));
  writeShortSessions(rig, [1]);
  await rig.blackbox(['import']);
  await rig.open();
  const headers = { authorization: `Bearer ${rig.token()}` };
  const overview = async () => (await fetch(`${rig.apiUrl}/api/overview`, { headers })).json();
  expect((await overview()).totals.total_tokens).toBe(100);

  writeShortSessions(rig, [2]);

  expect((await overview()).totals.total_tokens).toBe(200);
});
