import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Zstd } from '@hpcc-js/wasm-zstd';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { importFiles } from '../history/import.ts';
import { listSessionFiles } from '../history/listing.ts';
import { cases, chunked, damaged, distorted } from '../model/properties.fixture.ts';
import { keyedHash } from '../privacy/keyed-hash.ts';
import { openDatabase } from '../store/database.ts';
import { importedOf } from '../store/imports.ts';
import { MOST_TOKENS } from '../wire/limits.ts';
import { readSessionFile } from './read-file.ts';
import { fileOf, type Step, sessionLines, THREAD_ID } from './session-file.fixture.ts';

const STEPS: Step[] = ['answer', 'command', 'wait', 'compaction', 'failure'];
const folder = mkdtempSync(join(tmpdir(), 'blackbox-rollout-'));
const path = join(folder, `rollout-${THREAD_ID}.jsonl`);
const hash = keyedHash('token');
const zstd = await Zstd.load();
const steps = fc.array(fc.constantFrom(...STEPS), { minLength: 1, maxLength: 6 });
afterAll(() => rmSync(folder, { recursive: true }));

function read(bytes: Buffer, suffix = '', key: typeof hash | null = hash) {
  writeFileSync(path + suffix, bytes);
  return readSessionFile(path + suffix, bytes.length, key);
}

/** What a new store holds after an import of each version of the file. */
async function imported(...versions: Buffer[]) {
  const home = mkdtempSync(join(folder, 'home-'));
  const database = openDatabase(join(home, 'blackbox.db'));
  try {
    for (const bytes of versions) {
      writeFileSync(path, bytes);
      await importFiles(
        database,
        listSessionFiles([path]),
        async () => ({}),
        () => {},
      );
    }
    // Only the line after it shows that a turn was a compaction, so an import between the two cannot know.
    return importedOf(database, THREAD_ID).map((turn) =>
      turn.purpose === 'compaction' ? { ...turn, purpose: 'user' } : turn,
    );
  } finally {
    database.close();
    rmSync(home, { recursive: true });
  }
}

test('any chunking of a file gives the same turns', () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 900 }), { minLength: 3 });
  fc.assert(
    fc.property(steps, fc.boolean(), sizes, (story, hasRecords, chunkSizes) => {
      const bytes = fileOf(sessionLines(story, hasRecords));
      // Each frame of a zstd file reaches the reader as one chunk.
      const frames = chunked(bytes, chunkSizes).map((chunk) => zstd.compress(chunk));

      const whole = read(bytes);

      expect(whole.turns).toHaveLength(story.length);
      expect(read(Buffer.concat(frames), '.zst')).toEqual(whole);
    }),
    cases(100),
  );
});

test('a file that is imported at any point of its writing, and again at its end, gives the same turns', async () => {
  await fc.assert(
    fc.asyncProperty(steps, fc.boolean(), fc.nat(), async (story, hasRecords, point) => {
      const bytes = fileOf(sessionLines(story, hasRecords));

      const inOne = await imported(bytes);

      expect(inOne).toHaveLength(story.length);
      expect(await imported(bytes.subarray(0, point % bytes.length), bytes)).toEqual(inOne);
    }),
    cases(30),
  );
});

test('whatever is damaged or absurd in a file, it is read to its end, and its turns are believable', () => {
  const files = [true, false]
    .map((hasRecords) => sessionLines(STEPS, hasRecords))
    .flatMap((lines) => [damaged(fileOf(lines)), fc.tuple(...lines.map(distorted)).map(fileOf)]);

  fc.assert(
    fc.property(fc.oneof(...files), fc.constantFrom(hash, null), (bytes, key) => {
      const { turns, fault, thread } = read(bytes, '', key);

      expect(fault).toBeNull();
      expect(thread.depth).toBeLessThanOrEqual(100);
      for (const { at, usage, quota } of turns) {
        expect(at > Date.UTC(2020, 0) && at < Date.now() + 8 * 86_400_000).toBe(true);
        expect(usage?.total_tokens ?? 0).toBeLessThanOrEqual(MOST_TOKENS);
        for (const { used_percent } of quota) expect(used_percent).toBeLessThanOrEqual(1000);
      }
    }),
    cases(400),
  );
});

test("whatever a session's instructions say, the fields after them are read", () => {
  const text = fc.array(fc.constantFrom('"', '\\', '"},"cwd":"/other', 'é', 'plain '.repeat(12)));
  fc.assert(
    fc.property(text, (parts) => {
      const payload = { id: THREAD_ID, base_instructions: { text: parts.join('') }, cwd: '/café' };
      const history = read(
        fileOf([{ timestamp: '2025-11-03T10:00:00.000Z', type: 'session_meta', payload }]),
      );
      expect(history).toMatchObject({ thread: { id: THREAD_ID, cwd: '/café' }, damaged: [] });
    }),
    cases(100),
  );
});
