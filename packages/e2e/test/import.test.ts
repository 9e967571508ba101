import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import {
  addsFile,
  calls,
  refuses,
  runs,
  says,
  saysNothing,
  spawnsAgent,
  waitsForAgent,
} from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import { describe, expect, test } from 'vitest';
import { CODEX_VERSIONS, ROOT, startRig } from './fixtures/rig.ts';
import { sessionFiles, threadIdOf } from './fixtures/session-files.ts';

const EXEC = ['exec', '--sandbox', 'workspace-write', 'Do the task.'];
const RESUME = ['exec', 'resume', '--last', 'Go on.'];
const FILLS_CONTEXT = { tokens: { input: 250_000, cached: 9000, output: 50 } };

/** Two subagents that inherit their parent's history and are served equal counts, then a compaction. */
function longStory(codexVersion) {
  const isOld = codexVersion === '0.135.0';
  const oldTool = (name, input) => calls(name, input, { namespace: 'multi_agent_v1' });
  const spawn = (name) =>
    isOld ? oldTool('spawn_agent', { message: name, fork_context: true }) : spawnsAgent(name);
  const finished = new Set();
  let waits = 0;
  const subagent = ({ threadId }) => {
    finished.add(threadId);
    return says('Mine is done.');
  };
  const later = story([runs('ls', FILLS_CONTEXT), says('Done.')]);
  const afterSubagents = (request) =>
    finished.size < 2 && waits++ < 100 ? runs('sleep 0.2') : later(request);
  const plain = story([runs('ls'), says('Forked.')]);
  const first = story([runs('ls'), spawn('one'), spawn('two'), runs('sleep 0.5'), afterSubagents], {
    subagent: [runs('ls'), subagent],
    compaction: [says('A summary.')],
  });

  let session = null;
  return (request) => {
    session ??= request.threadId;
    return request.kind === 'user' && request.threadId !== session ? plain(request) : first(request);
  };
}

describe.each(CODEX_VERSIONS)('Codex %s', (codexVersion) => {
  const isOld = codexVersion === '0.135.0';

  test('totals equal what was served, through subagents, a compaction, a resume and a fork', async () => {
    const rig = await startRig(longStory(codexVersion), {
      codexVersion,
      transport: 'sse',
    });
    await rig.codex(EXEC);
    const sessionId = threadIdOf(sessionFiles(rig)[0]);
    await rig.codex(['exec', 'resume', sessionId, 'Go on.']);
    // This version forks only in its subagents and its TUI.
    if (!isOld) await rig.codex(['exec', 'fork', sessionId, 'Another way.']);

    const first = await rig.json('import');
    const usage = await rig.json('usage', '--by', 'purpose');

    expect(first).toMatchObject({ files: isOld ? 3 : 4, sessions: isOld ? 1 : 2, problems: [] });
    expect(usage.totals).toMatchObject({ ...rig.simulator.served, turns_without_usage: 0 });
    const turns = Object.fromEntries(usage.rows.map(({ key, totals }) => [key, totals.turns]));
    expect(turns).toMatchObject({ subagent: 4, compaction: 1 });

    expect(await rig.json('import')).toMatchObject({ files_read: 0, totals: { turns: 0 } });
    expect((await rig.json('usage', '--by', 'purpose')).rows).toEqual(usage.rows);

    const report = await rig.json('postmortem', sessionId);
    expect(report).toMatchObject({ imported: true, project: rig.project, decision: { state: 'ended' } });
    expect(report.by_thread).toHaveLength(3);
    expect(report.turns).toHaveLength(report.totals.turns);
    expect(report.findings.filter(({ severity, active }) => active && severity !== 'info')).toEqual([]);
  });

  test('a response counts once, whether it was seen on the wire, in a file or both', async () => {
    // Every answer has the same counts, so that only order tells them apart where there are no ids.
    const same = { tokens: { input: 9000, output: 80 } };
    const rig = await startRig(story([says('Done.', same)]), { codexVersion });

    await rig.codex(EXEC);
    await rig.blackbox(['run', 'codex', ...RESUME]);
    await rig.codex(RESUME);
    const imported = await rig.json('import');
    await rig.blackbox(['run', 'codex', ...RESUME]);
    await rig.exec([], ['--ephemeral', 'Leave no file.']);

    expect(imported).toMatchObject({ already_recorded: 1, totals: { turns: 2 } });
    expect((await rig.json('usage')).totals).toMatchObject({ ...rig.simulator.served, turns: 5 });
    const { turns } = await rig.json('postmortem', threadIdOf(sessionFiles(rig)[0]));
    const sources = turns.filter(({ purpose }) => purpose !== 'prewarm').map(({ transport }) => transport);
    expect(sources).toEqual([null, 'websocket', null, 'websocket']);
  });

  test('a recorded session gains nothing from its files', async () => {
    const rig = await startRig(longStory(codexVersion), {
      codexVersion,
      transport: 'sse',
    });
    await rig.exec();

    expect(await rig.json('import')).toMatchObject({
      already_recorded: rig.simulator.served.turns,
      totals: { turns: 0 },
    });
  });

  test('a review counts once, in the session that asked for it', async () => {
    const rig = await startRig(() => says('Nothing to fix.'), { codexVersion });
    await rig.blackbox(['run', 'codex', 'exec', 'review', 'Look it over.']);

    expect((await rig.json('usage', '--by', 'session')).rows).toMatchObject([
      { key: threadIdOf(sessionFiles(rig)[0]), totals: rig.simulator.served },
    ]);
  });

  test('totals and cost agree with ccusage on a plain session', async () => {
    const rig = await startRig(story([runs('ls'), addsFile('a.txt', 'a'), says('Done.')]), {
      codexVersion,
      settings: 'model = "gpt-5.5"',
    });
    await rig.codex(EXEC);

    const peer = await rig.start(join(ROOT, 'node_modules/.bin/ccusage'), [
      'codex',
      'daily',
      '--json',
      '--offline',
    ]);
    const { totals: theirs } = JSON.parse(peer.stdout);

    expect((await rig.json('usage')).totals).toMatchObject({
      uncached_input_tokens: theirs.inputTokens,
      cached_input_tokens: theirs.cacheReadTokens,
      output_tokens: theirs.outputTokens,
      reasoning_output_tokens: theirs.reasoningOutputTokens,
      total_tokens: rig.simulator.served.total_tokens,
      cost_usd: expect.closeTo(theirs.costUSD, 6),
    });
  });

  test('an imported loop is named, and nothing private is kept', async () => {
    const failing = runs('cat MARKER-argument');
    const rig = await startRig(story([...Array(6).fill(failing), says('MARKER-answer')]), { codexVersion });
    await rig.codex(['exec', 'MARKER-prompt']);
    await rig.blackbox(['import']);

    const report = await rig.json('postmortem');

    expect(report.findings.map(({ cause }) => cause)).toEqual(['tool_loop']);
    expect(report.tool_results).toMatchObject(
      Array(6).fill({ program: 'cat', exit_code: 1, source: 'rollout' }),
    );
    for (const name of readdirSync(rig.home))
      expect(readFileSync(join(rig.home, name), 'latin1')).not.toContain('MARKER');
  });
});

test('a compaction whose tokens Codex 0.135 does not write down is a turn of unknown usage', async () => {
  const rig = await startRig(story([runs('ls', FILLS_CONTEXT), says('Done.')]), { codexVersion: '0.135.0' });
  await rig.codex(EXEC);

  const { rows } = await rig.json('usage', '--by', 'purpose');

  expect(rows).toMatchObject([
    { key: 'user', totals: { turns: 2 } },
    { key: 'compaction', totals: { turns: 1, turns_without_usage: 1 } },
  ]);
});

test.each([
  ['usage_limit', refuses(429, { type: 'usage_limit_reached', message: 'The usage limit has been reached' })],
  ['empty_output', saysNothing()],
])('an imported session that ended in %s says so', async (cause, reply) => {
  const rig = await startRig(story([reply]), { login: 'chatgpt' });
  await rig.codex(EXEC);
  await rig.blackbox(['import']);

  expect(await rig.json('status')).toMatchObject({ cause });
  expect((await rig.json('sessions')).sessions).toMatchObject([{ cause, imported: true, live: false }]);
});

test('polls and quota readings are imported', async () => {
  const quota = [{ usedPercent: 42, windowMinutes: 300, resetAt: Math.round(Date.now() / 1000) + 3600 }];
  const rig = await startRig(story([spawnsAgent('helper'), waitsForAgent({ quota }), says('Done.')]), {
    login: 'chatgpt',
  });
  await rig.codex(EXEC);

  const usage = await rig.json('usage', '--by', 'purpose');

  expect(usage.rows.find(({ key }) => key === 'poll').totals.turns).toBe(1);
  expect(usage.quota).toMatchObject([{ window_minutes: 300, used_percent: 42 }]);
});

test('imported turns touch no live counter and no budget', async () => {
  const rig = await startRig(story([says('Done.')]), {
    config: '[guard.day]\nmax_turns = 1\n[guard.session]\nmax_turns = 1',
  });
  await rig.codex(EXEC);
  await rig.codex(RESUME);
  await rig.blackbox(['up', '--no-stack']);
  await rig.blackbox(['import']);

  expect(await rig.metrics()).not.toMatch(/^codex_blackbox_(tokens|requests)_total.* [1-9]/m);
  await rig.blackbox(['down']);
  expect((await rig.blackbox(['run', 'codex', ...RESUME])).code).toBe(0);
  expect((await rig.json('status')).totals.turns).toBe(3);
});

test('a turn in flight is left to the recorder', async () => {
  const gate = { open: () => {} };
  const holdUntil = new Promise((resolve) => Object.assign(gate, { open: resolve }));
  const rig = await startRig(story([runs('ls'), says('Done.', { holdUntil })]));
  const run = rig.exec();
  await expect.poll(() => rig.turns().length, { timeout: 30_000 }).toBe(2);

  expect(await rig.json('import')).toMatchObject({ totals: { turns: 0 } });
  gate.open();
  await run;

  expect((await rig.json('usage')).totals).toMatchObject(rig.simulator.served);
});

test('a price set later covers the turns that had none, recorded or imported', async () => {
  const rig = await startRig(story([says('Done.', { tokens: { input: 100_000, output: 1000 } })]), {
    settings: 'model = "house-model"',
  });
  await rig.codex(EXEC);
  await rig.blackbox(['run', 'codex', ...RESUME]);
  expect((await rig.json('usage')).totals).toMatchObject({ cost_usd: null, unpriced_turns: 2 });

  rig.configure('[prices.house-model]\ninput = 1\noutput = 10');

  const priced = { cost_usd: 0.22, unpriced_turns: 0, turns: 2 };
  expect((await rig.json('usage')).totals).toMatchObject(priced);
  const report = await rig.json('postmortem');
  expect(report.totals).toMatchObject(priced);
  expect(report.by_purpose).toMatchObject([{ totals: priced }]);
});
