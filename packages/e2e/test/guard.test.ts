import { GUARD_DRILLS } from '@blackbox/simulator/drills/guard';
import { runs, says, spawnsAgent } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import { describe, expect, test } from 'vitest';
import { agreedDecision, playDrill, testDrills } from './fixtures/drill.ts';
import { expectEnd, WITH_RECEIPT } from './fixtures/processes.ts';
import { hold, killRecorder, sendTurn } from './fixtures/recorder.ts';
import { CODEX_VERSIONS, startRig, TRANSPORTS } from './fixtures/rig.ts';

const busy = (options) => runs('date +%N', options);
const ruleOf = (receipt) => receipt.findings.find(({ cause }) => cause === 'budget_exceeded').evidence.rule;

testDrills(GUARD_DRILLS);

describe.each(TRANSPORTS)('over %s', (transport) => {
  test.each(CODEX_VERSIONS)('Codex %s shows the refusal, and does not retry it', async (codexVersion) => {
    const rig = await startRig(story([busy()]), { transport, codexVersion });

    const result = await rig.exec([...WITH_RECEIPT, '--max-turns', '2']);

    expectEnd(rig, result, 12, 'blocked', 'budget_exceeded');
    expect(result.stderr).toMatch(
      /ERROR: .*Blackbox refused this request \(rule run.max_turns\).*--max-turns/,
    );
    expect(rig.turns().map(({ status }) => status)).toEqual(['completed', 'completed', 'blocked']);
    expect(rig.simulator.served.turns).toBe(2);
    expect(await rig.metrics()).toContain('codex_blackbox_guard_blocks_total{rule="run.max_turns"} 1');
  });

  test("an endless run's subagent spends from the same budget", async () => {
    const { rig, played } = await playDrill(GUARD_DRILLS[0], transport);

    expect(played.exitCode).toBe(12);
    const { by_thread, totals } = await rig.json('postmortem');
    expect(totals.total_tokens).toBeGreaterThanOrEqual(150_000);
    expect(by_thread.map((thread) => thread.totals.total_tokens < 150_000)).toEqual([true, true]);
  });

  test('a limit on turns is never passed by subagents working at once', async () => {
    const scenario = story(
      [spawnsAgent('one'), spawnsAgent('two'), spawnsAgent('three'), busy({ thinkMs: 100 })],
      {
        subagent: [busy({ thinkMs: 100 })],
      },
    );
    const rig = await startRig(scenario, { transport });

    expectEnd(rig, await rig.exec([...WITH_RECEIPT, '--max-turns', '12']), 12, 'blocked', 'budget_exceeded');

    expect(rig.turns().filter(({ status }) => status !== 'blocked')).toHaveLength(12);
    expect(rig.simulator.requests.filter(({ kind }) => kind !== 'prewarm').length).toBeLessThanOrEqual(12);
    expect(new Set(rig.turns().map(({ thread_id }) => thread_id)).size).toBe(4);
  });

  test('a dollar limit refuses an unpriced model before it is asked, until the config prices it', async () => {
    const rig = await startRig(story([busy()]), { transport });
    const flags = [...WITH_RECEIPT, '--max-cost', '$0.05'];

    const refused = await rig.exec(flags, ['-m', 'house-model', 'Go.']);
    expect(ruleOf(expectEnd(rig, refused, 12, 'blocked', 'budget_exceeded'))).toBe('unpriced_model');
    expect(refused.stderr).toContain('[prices."house-model"]');
    expect(rig.simulator.served.turns).toBe(0);

    rig.configure('[prices.house-model]\ninput = 2\noutput = 10');
    const receipt = expectEnd(
      rig,
      await rig.exec(flags, ['-m', 'house-model', 'Go.']),
      12,
      'blocked',
      'budget_exceeded',
    );
    expect(ruleOf(receipt)).toBe('run.max_cost');
    expect(receipt.totals.turns).toBe(3);
  });
});

test('a run that needs exactly its budget completes, and leaves nothing blocked', async () => {
  const rig = await startRig(story([busy(), says('Done.')]));

  expect(
    expectEnd(rig, await rig.exec([...WITH_RECEIPT, '--max-turns', '2']), 0, 'completed', null).findings,
  ).toEqual([]);

  expect((await agreedDecision(rig)).state).toBe('ended');
});

test('a budget covers all attempts', async () => {
  const rig = await startRig(story([says('Fixed.')]));

  const result = await rig.exec([
    ...WITH_RECEIPT,
    '--max-turns',
    '2',
    '--verify',
    'false',
    '--attempts',
    '9',
  ]);

  expect(expectEnd(rig, result, 12, 'blocked', 'budget_exceeded').totals.turns).toBe(2);
});

test.each([
  ['max_context', '[guard]\nmax_context = "50%"', { tokens: { input: 140_000, output: 10 } }],
  [
    'max_quota',
    '[guard]\nmax_quota = 0.8',
    { quota: [{ usedPercent: 81, windowMinutes: 300, resetAt: 4_000_000_000 }] },
  ],
  ['run.max_turns', '[guard.run]\nmax_turns = 1', {}],
  ['block_on.model_fallback', '[guard]\nblock_on = ["model_fallback"]', { servedModel: 'gpt-5.5-mini' }],
])('%s in the config stops a run after one turn', async (rule, config, reply) => {
  const rig = await startRig(story([busy(reply), says('Done.')]), { config });

  const receipt = expectEnd(rig, await rig.exec(WITH_RECEIPT), 12, 'blocked', 'budget_exceeded');

  expect([ruleOf(receipt), receipt.totals.turns]).toEqual([rule, 1]);
  expect((await agreedDecision(rig)).state).toBe('blocked');
});

test('a tool loop can be blocked on', async () => {
  const rig = await startRig(story([...Array(8).fill(runs('ls missing')), says('Done.')]), {
    config: '[guard]\nblock_on = ["tool_loop"]',
  });

  expect(ruleOf(expectEnd(rig, await rig.exec(WITH_RECEIPT), 12, 'blocked', 'budget_exceeded'))).toBe(
    'block_on.tool_loop',
  );
});

test('a session limit is advised before it bites, survives a restart, and lifts as soon as it is edited', async () => {
  const rig = await startRig(story([says('Yes.')]), { config: '[guard.session]\nmax_tokens = "15k"' });
  await rig.open();
  await sendTurn(rig);
  await expect.poll(async () => (await rig.json('guard')).state).toBe('healthy');
  await sendTurn(rig);
  await expect
    .poll(() => rig.blackbox(['guard']))
    .toMatchObject({ code: 3, stdout: expect.stringContaining('[guard.session]') });

  await killRecorder(rig);
  await rig.open();
  expect(await sendTurn(rig)).toContain('session.max_tokens');
  expect(await sendTurn(rig, { session: 'another' })).toContain('response.completed');

  rig.configure('[guard.session]\nmax_tokens = "1m"');
  expect(await sendTurn(rig)).toContain('response.completed');
});

test('advice follows an edit while the recorder is down', async () => {
  const rig = await startRig(story([says('Yes.')]));
  await rig.exec();
  await rig.blackbox(['down']);

  rig.configure('[guard.day]\nmax_turns = 1');
  expect((await rig.blackbox(['guard'])).code).toBe(3);
  rig.configure('');
  expect((await rig.blackbox(['guard'])).code).toBe(0);
});

test("a day's limit holds across sessions and restarts, and never interrupts a reply", async () => {
  const { until, release } = hold();
  const rig = await startRig(() => says('Yes.', { holdUntil: until }), {
    config: '[guard.day]\nmax_turns = 3',
  });
  await rig.open();

  let answered = 0;
  const replies = Array.from({ length: 10 }, (_, index) =>
    sendTurn(rig, { session: `s${index}` }).finally(() => answered++),
  );
  await expect.poll(() => answered).toBe(7);
  release();

  expect((await Promise.all(replies)).filter((text) => text.includes('response.completed'))).toHaveLength(3);
  await rig.blackbox(['down']);
  await rig.open();
  expect(await sendTurn(rig, { session: 'late' })).toContain('day.max_turns');
});

test('a misspelt cause in block_on is named, with the nearest', async () => {
  const rig = await startRig(story([]), { config: '[guard]\nblock_on = ["tool-loop"]' });

  expect(await rig.exec()).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/"tool-loop".*"tool_loop"/),
  });
});
