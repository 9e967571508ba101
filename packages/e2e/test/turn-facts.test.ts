import { addsFile, cutsStream, refuses, runs, says } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import { describe, expect, test } from 'vitest';
import { startRig, TRANSPORTS } from './fixtures/rig.ts';
import { COMPLETED, CREATED, endedTurns, requestOf, startWire } from './fixtures/wire.ts';

const itemDone = (item: object) => ({ type: 'response.output_item.done', item });
const call = (name: string, input: object, fields = {}) =>
  itemDone({ type: 'function_call', name, arguments: JSON.stringify(input), ...fields });
const described = (metadata: object, fields = {}) =>
  requestOf({
    ...fields,
    client_metadata: { 'x-codex-turn-metadata': JSON.stringify({ session_id: 's', ...metadata }) },
  });

describe.each(TRANSPORTS)('over %s', (transport) => {
  test('each turn gets its purpose', async () => {
    const { rig, turn } = await startWire(transport);
    const child = { thread_id: 'child', parent_thread_id: 's' };
    const cases = [
      ['prewarm', described({}, { generate: false })],
      ['compaction', described(child, { input: [{ type: 'compaction_trigger' }] })],
      ['review', described({ ...child, thread_source: 'guardian_review' })],
      ['background', described({ thread_source: 'thread_title' })],
      ['poll', described(child), call('wait_agent', {})],
      ['subagent', described(child), call('wait_agent', {}), call('exec_command', { cmd: 'ls' })],
      ['user', described({ thread_source: 'user' })],
    ];

    for (const [, body, ...events] of cases) await turn(body, [...events, COMPLETED]);

    const turns = await endedTurns(rig, cases.length);
    expect(turns.map(({ purpose }) => purpose)).toEqual(cases.map(([purpose]) => purpose));
  });

  test('a price is that of the served model: configured, else published, else none', async () => {
    const config = '[prices.house]\ninput = 2\ncached_input = 0.5\noutput = 10';
    const { rig, turn } = await startWire(transport, { config });
    const usage = {
      input_tokens: 100_000,
      input_tokens_details: { cached_tokens: 80_000 },
      output_tokens: 1000,
      total_tokens: 101_000,
    };
    const from = (model: string, headers = {}) => ({ ...COMPLETED, response: { model, headers, usage } });

    await turn(requestOf(), [from('other', { 'OpenAI-Model': 'house' })]);
    await turn(requestOf(), [from('gpt-5')]);
    await turn(requestOf(), [from('/home/me/models/qwen.gguf')]);

    expect(await endedTurns(rig, 3)).toMatchObject([
      { requested_model: 'gpt-5.5', served_model: 'house', cost_usd: 0.04 + 0.04 + 0.01 },
      { served_model: 'gpt-5', cost_usd: 0.045 },
      { served_model: 'qwen.gguf', cost_usd: null },
    ]);
  });

  test('keepalives are neither a first event nor an end to a silence', async () => {
    const { rig, exchange } = await startWire(transport);
    const { send } = await exchange(requestOf());
    const stored = () => rig.turns()[0];

    send({ type: 'keepalive' });
    await expect.poll(stored).toMatchObject({ stage: 'keepalives_only', first_event_ms: null });
    const silence = stored().longest_silence_ms;
    send(CREATED, { type: 'response.output_text.delta' }, { type: 'response.output_text.delta' }, COMPLETED);

    const [turn] = await endedTurns(rig);
    expect(turn.deltas).toBe(2);
    expect(turn.longest_silence_ms).toBeGreaterThanOrEqual(silence);
    expect(turn.first_event_ms).toBeGreaterThanOrEqual(silence);
    expect(turn.duration_ms).toBeGreaterThanOrEqual(turn.first_event_ms);
  });

  test('tool calls of every kind are named, and so are those inside a script', async () => {
    const { rig, turn } = await startWire(transport);
    const script = 'await tools.exec_command({cmd: "git diff x"}); await tools.apply_patch("p")';

    await turn(requestOf(), [
      call('exec_command', { cmd: 'npm test -- x' }),
      call('search', {}, { namespace: 'mcp__docs' }),
      call('spawn_agent', {}, { namespace: 'collaboration' }),
      itemDone({ type: 'custom_tool_call', name: 'apply_patch', input: 'p' }),
      itemDone({ type: 'local_shell_call', action: { command: ['ls', '-l'] } }),
      itemDone({ type: 'web_search_call', action: { query: 'q' } }),
      itemDone({ type: 'image_generation_call' }),
      itemDone({ type: 'custom_tool_call', name: 'exec', input: script }),
      COMPLETED,
    ]);

    const [{ tool_calls }] = await endedTurns(rig);
    expect(tool_calls.map(({ tool, kind, program }) => [tool, kind, program])).toEqual([
      ['exec_command', 'command', 'npm test'],
      ['mcp__docs__search', 'other', null],
      ['spawn_agent', 'other', null],
      ['apply_patch', 'edit', null],
      ['local_shell', 'command', 'ls'],
      ['web_search', 'other', null],
      ['image_generation', 'other', null],
      ['exec', 'script', null],
      ['exec_command', 'command', 'git diff'],
      ['apply_patch', 'edit', null],
    ]);
  });

  test('a compaction after a failed turn is no retry of it', async () => {
    const { rig, turn } = await startWire(transport);
    const failed = { type: 'response.failed', response: { error: { code: 'context_length_exceeded' } } };

    await turn(described({ turn_id: 'p' }), [failed]);
    await turn(described({ turn_id: 'p' }, { input: [{ type: 'compaction_trigger' }] }), [COMPLETED]);

    expect(await endedTurns(rig, 2)).toMatchObject([
      { status: 'failed', error: { cause: 'context_exceeded', code: 'context_length_exceeded' } },
      { purpose: 'compaction', retry_of: null },
    ]);
  });

  test.each([
    ['code mode', []],
    ['direct calls', ['-m', 'gpt-5.5']],
  ])("real Codex's tool results, retries, window and quota are recorded, with %s", async (_mode, flags) => {
    const quota = [{ usedPercent: 41.5, windowMinutes: 300, resetAt: 1_900_000_000 }];
    const steps = [runs('ls missing'), cutsStream('reset'), addsFile('a.txt', 'a'), says('Done.', { quota })];
    const rig = await startRig(story(steps), { transport, settings: 'model_context_window = 100000' });

    // With no session file, the wire is the only witness of tool results.
    await rig.exec([], [...flags, '--ephemeral', 'Do the task.']);

    const turns = rig.turns();
    expect(turns.map(({ retry_of }) => retry_of)).toEqual([null, null, turns[1].id, null]);
    expect(turns[3]).toMatchObject({
      context_window: 95_000,
      known_model: true,
      prompt_id: turns[0].prompt_id,
      quota: [{ limit: 'codex', used_percent: 41.5, window_minutes: 300, resets_at: 1_900_000_000_000 }],
    });
    const results = rig.stored('facts').flatMap(({ result }) => (result?.source === 'wire' ? result : []));
    expect(results).toMatchObject([{ program: 'ls', exit_code: 2, failed: true }, { kind: 'edit' }]);
  });

  test("a refusal's code, readable message and request id are recorded", async () => {
    const message = "The 'gpt-5.5' model is not supported when using Codex with a ChatGPT account.";
    const refusal = refuses(
      400,
      { code: 'unsupported_model', message },
      { headers: { 'x-request-id': 'req_7' } },
    );
    const rig = await startRig(story([refusal]), { transport });

    await rig.exec([], ['-m', 'gpt-5.5', 'Do the task.']);

    expect(rig.turns()[0]).toMatchObject({
      status: 'failed',
      request_id: 'req_7',
      error: { cause: 'request_rejected', code: 'unsupported_model', http_status: 400, message },
    });
  });
});
