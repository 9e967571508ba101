export const THREAD_ID = '019a4930-5d00-7000-8000-000000000001';

export type Step = 'answer' | 'command' | 'wait' | 'compaction' | 'failure';

/** The lines of a session with one prompt, and one turn, for each step. An older Codex writes no usage records. */
export function sessionLines(steps: Step[], hasRecords = true, text = 'é😀'): object[] {
  const meta = { id: THREAD_ID, cwd: '/shop', source: { subagent: { thread_spawn: { depth: 0 } } } };
  const lines: [type: string, payload: object][] = [['session_meta', meta]];
  const event = (type: string, fields: object): number => lines.push(['event_msg', { type, ...fields }]);
  const item = (type: string, fields: object): number => lines.push(['response_item', { type, ...fields }]);
  let input = 0;

  for (const [index, step] of steps.entries()) {
    const usage = { input_tokens: 1000 + index, cached_input_tokens: 500, output_tokens: 10 };
    const call = { call_id: `call_${index}`, name: step === 'wait' ? 'wait' : 'exec_command' };
    event('task_started', { turn_id: `prompt-${index}`, model_context_window: 258_400 });
    lines.push(['turn_context', { model: 'gpt-5.5', effort: 'low' }]);
    if (step === 'failure') {
      event('task_complete', { error: { message: 'status 429', codex_error_info: 'usage_limit_exceeded' } });
      continue;
    }

    const isCall = step === 'command' || step === 'wait';
    if (isCall) item('function_call', { ...call, arguments: '{"cmd":"ls"}' });
    else item('message', { role: 'assistant', content: [{ text }] });
    const record = { thread_id: THREAD_ID, response_id: `resp_${index}`, usage, turn_token_usage: usage };
    if (hasRecords) lines.push(['token_usage_record', record]);
    if (isCall) {
      const result = { type: 'CommandExecution', command: ['ls'], exit_code: 0, aggregated_output: text };
      event('item_completed', { item: result, started_at_ms: 1, completed_at_ms: 5 });
      item('function_call_output', { call_id: call.call_id, output: text });
    }
    input += usage.input_tokens;
    event('token_count', {
      info: { total_token_usage: { ...usage, input_tokens: input }, last_token_usage: usage },
      rate_limits: { primary: { used_percent: index % 100, window_minutes: 300, resets_at: 1_762_200_000 } },
    });
    if (step === 'compaction') lines.push(['compacted', { message: text, history: [{}] }]);
    event('task_complete', {});
  }

  const start = Date.UTC(2025, 10, 3, 10);
  return lines.map(([type, payload], index) => ({
    timestamp: new Date(start + index * 1000).toISOString(),
    type,
    payload,
  }));
}

export function fileOf(lines: unknown[]): Buffer {
  return Buffer.from(lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
}
