import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileOf, sessionLines } from '@blackbox/core/rollout/session-file.fixture';
import { MEBIBYTE } from '@blackbox/core/wire/limits';
import { frameHeader, repeatedBlocks, zstdBomb } from '@blackbox/core/wire/zstd.fixture';
import { story } from '@blackbox/simulator/story';
import { expect, test } from 'vitest';
import { startRig } from './fixtures/rig.ts';

const TWO_TURNS = fileOf(sessionLines(['command', 'answer'])).toString();

async function withFiles(files: Record<string, string | Buffer>) {
  const rig = await startRig(story([]));
  mkdirSync(join(rig.codexHome, 'sessions'), { recursive: true });
  for (const [name, bytes] of Object.entries(files))
    writeFileSync(join(rig.codexHome, 'sessions', name), bytes);
  return rig;
}

test('files past a limit are each named once, and are not read again', async () => {
  const nested = `{"a":${'['.repeat(30 * MEBIBYTE)}${']'.repeat(30 * MEBIBYTE)}}`;
  const rig = await withFiles({
    'a.jsonl': TWO_TURNS.replace('\n', `\n{"a":"${'x'.repeat(65 * MEBIBYTE)}"}\n${nested}\n`),
    'b.jsonl.zst': Buffer.concat([frameHeader(30), repeatedBlocks('x', 1, 10_000)]),
    'c.jsonl.zst': zstdBomb('x'),
    'd.jsonl': 'x\n'.repeat(5_000_000),
  });

  const report = await rig.json('import');

  expect(report.totals.turns).toBe(2);
  expect(report.problems.sort()).toEqual(
    [
      /a\.jsonl: skipped 2 damaged lines \(2, 3\)/,
      /b\.jsonl\.zst could not be read to its end: its zstd window is over 8 MiB/,
      /c\.jsonl\.zst could not be read to its end: it unpacks to over \d+ MiB/,
      /d\.jsonl could not be read to its end: too many lines are damaged/,
      /d\.jsonl: skipped 100,000 damaged lines/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(await rig.json('import')).toMatchObject({ files_read: 0, problems: [] });
});

test('absurd counts, times, quotas and folders spoil no total and no report', async () => {
  const absurd = fileOf(sessionLines(Array(1100).fill('answer')))
    .toString()
    .replace(/"input_tokens":\d+/g, '"input_tokens":9000000000000000')
    .replace(/"used_percent":\d+/g, '"used_percent":1e300')
    .replace('"/shop"', `"${'/a'.repeat(MEBIBYTE)}"`);
  const at = (year: string, id: string) =>
    TWO_TURNS.replaceAll('"2025-', `"${year}-`).replaceAll('019a4930', id);
  const rig = await withFiles({
    'counts.jsonl': absurd,
    'future.jsonl': at('+275000', '019a4931'),
    'past.jsonl': at('-200000', '019a4932'),
    'sound.jsonl': at('2026', '019a4933'),
  });

  const { problems } = await rig.json('import');

  expect(problems.sort()).toEqual(
    ['future', 'past'].map((name) => expect.stringContaining(`${name}.jsonl: skipped`)),
  );
  expect(await rig.json('usage', '--since', '2020-01', '--by', 'month')).toMatchObject({
    totals: { turns: 1102, turns_without_usage: 1100, total_tokens: 2021 },
    quota: [{ window_minutes: 300, used_percent: 0 }],
  });
  expect((await rig.json('status')).session_id).toMatch(/^019a4933/);
  expect((await rig.json('postmortem', '019a4930')).turns).toHaveLength(1100);
});
