import { mkdirSync, mkdtempSync, readdirSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { replay } from '../diagnosis/diagnosis.ts';
import { homeAt } from '../home/paths.ts';
import type { Fact } from '../model/fact.ts';
import { thresholdsWith } from '../model/thresholds.ts';
import { newTurn } from '../model/turn.ts';
import { NO_TOTALS, usageOf } from '../model/usage.ts';
import { THREAD_ID } from '../rollout/session-file.fixture.ts';
import { openDatabase } from '../store/database.ts';
import { saveFact } from '../store/facts.ts';
import { loadRun, saveRun } from '../store/runs.ts';
import { loadSession, saveSession } from '../store/sessions.ts';
import { importFiles } from './import.ts';
import { listSessionFiles } from './listing.ts';
import { planPrune, pruneSteps } from './prune.ts';

const PARENT_ID = '019a4920-0000-7000-8000-000000000002';
const START = Date.UTC(2025, 10, 3, 11);

const line = (second, type, payload) =>
  JSON.stringify({ timestamp: new Date(START + second * 1000).toISOString(), type, payload });
const tokens = (input) => ({ input_tokens: input, output_tokens: 0 });
const meta = (id) => line(0, 'session_meta', { id, cwd: '/shop' });
const prompt = (second) => line(second, 'event_msg', { type: 'task_started' });
const record = (second, input, thread_id = THREAD_ID) =>
  line(second, 'token_usage_record', { thread_id, response_id: `resp_${input}`, usage: tokens(input) });
const count = (second, total, last) =>
  line(second, 'event_msg', {
    type: 'token_count',
    info: total && { total_token_usage: tokens(total), last_token_usage: tokens(last) },
    rate_limits: null,
  });

function openStore() {
  const home = homeAt(mkdtempSync(join(tmpdir(), 'blackbox-counting-')));
  const database = openDatabase(home.database);
  const path = join(home.folder, `rollout-${THREAD_ID}.jsonl`);
  onTestFinished(() => {
    database.close();
    rmSync(home.folder, { recursive: true });
  });
  let version = 0;

  return {
    database,
    home,
    prune: () => [...pruneSteps(database, home, planPrune(database, home, Date.now()))],

    /** Answers how many tokens it added. */
    async importLines(lines: string[]) {
      writeFileSync(path, `${lines.join('\n')}\n`);
      version += 1;
      utimesSync(path, version, version);
      const noPrices = async () => ({});
      const report = await importFiles(database, listSessionFiles([path]), noPrices, () => {});
      return report.totals.total_tokens;
    },

    /** Stores one turn of the thread as the recorder does. Answers with the session that it would hold in memory. */
    recordTurn(id: string, second: number, input: number) {
      const at = START + second * 1000;
      const turn = newTurn({
        ...{ id: at * 1000, session_id: id, thread_id: THREAD_ID, started_at: at, transport: 'sse' },
        ...{ status: 'completed', response_id: `resp_${input}`, usage: usageOf({ input, output: 0 }) },
      });
      const fact: Fact = { type: 'turn_ended', at, turn };
      const thresholds = thresholdsWith();
      const session = {
        ...{ id, project: null, startedAt: at, visible: true, totals: NO_TOTALS, inFlight: [], thresholds },
        diagnosis: replay([fact], thresholds),
      };
      saveSession(database, session, false);
      saveFact(database, id, fact, turn.id);
      return session;
    },
  };
}

test.each([
  ['only in the next prompt', [prompt(3), count(4, 100, 100)]],
  ['after a count with no usage', [count(3, null, null), count(4, 100, 100)]],
  ['again after a damaged line', [count(3, 100, 100).replace('"info":', '"info"'), count(4, 100, 100)]],
])('a response whose usage is repeated %s counts once', async (_when, repeats) => {
  const lines = [meta(THREAD_ID), prompt(1), record(2, 100), ...repeats];

  expect(await openStore().importLines(lines)).toBe(100);
});

test("a fork whose first line is damaged counts its own turns, and not its parent's", async () => {
  const copy = [meta(PARENT_ID), record(0, 100, PARENT_ID), count(0, 100, 100)];
  const lines = [meta(THREAD_ID).slice(0, 50), ...copy, prompt(5), record(6, 7), count(6, 107, 7)];

  expect(await openStore().importLines(lines)).toBe(7);
});

test.each([
  ['its first line is damaged', meta(THREAD_ID).slice(0, 50)],
  [
    "its parent's file is missing",
    line(0, 'session_meta', {
      id: THREAD_ID,
      source: { subagent: { thread_spawn: { parent_thread_id: 'between', depth: 2 } } },
    }),
  ],
])('a recorded subagent is not counted again when %s', async (_when, first) => {
  const store = openStore();
  store.recordTurn(PARENT_ID, 1, 100);

  expect(await store.importLines([first, prompt(1), record(2, 100), record(3, 7)])).toBe(7);
  expect(loadSession(store.database, PARENT_ID)?.totals.total_tokens).toBe(107);
});

test('a recorded response is known by its id, though the clock was set back while it ran', async () => {
  const store = openStore();
  store.recordTurn(THREAD_ID, 3, 100);

  expect(await store.importLines([meta(THREAD_ID), prompt(1), record(2, 100)])).toBe(0);
});

test('turns imported into a live session are not imported again once it is pruned', async () => {
  const store = openStore();
  const live = store.recordTurn(THREAD_ID, 1, 100);
  const lines = [meta(THREAD_ID), prompt(1), record(2, 100), prompt(600), record(601, 7)];
  expect(await store.importLines(lines)).toBe(7);
  saveSession(store.database, live, true);

  store.prune();

  expect(await store.importLines(lines)).toBe(0);
  expect(loadSession(store.database, THREAD_ID)?.project).toBe('/shop');
});

test('turns that only a file has, between two recorded ones, are still imported after a prune', async () => {
  const store = openStore();
  store.recordTurn(THREAD_ID, 1, 100);
  saveSession(store.database, store.recordTurn(THREAD_ID, 20_001, 200), true);
  const unrecorded = [prompt(10_000), record(10_001, 7)];
  const lines = [
    meta(THREAD_ID),
    prompt(1),
    record(2, 100),
    ...unrecorded,
    prompt(20_000),
    record(20_002, 200),
  ];
  store.prune();

  expect(await store.importLines(lines)).toBe(7);

  store.prune();
  expect(await store.importLines(lines)).toBe(0);
});

test('a session that is resumed while a prune is under way keeps its runs and their captures', () => {
  const { database, home, recordTurn } = openStore();
  const session = recordTurn(THREAD_ID, 1, 100);
  const run = {
    id: 'a'.repeat(24),
    started_at: START,
    work: { session_id: THREAD_ID },
    receipt: { verdict: 'completed' },
  };
  saveSession(database, session, true);
  saveRun(database, run);
  mkdirSync(join(home.captures, run.id), { recursive: true });
  const plan = planPrune(database, home, Date.now());
  expect(plan.runs).toEqual([run.id]);

  saveSession(database, session, false);
  Array.from(pruneSteps(database, home, plan));

  expect(loadRun(database, run.id)).toEqual(run);
  expect(readdirSync(home.captures)).toEqual([run.id]);
});
