import type { Fact } from '../model/fact.ts';
import type { ToolCall, ToolResult } from '../model/tool.ts';
import type { Turn } from '../model/turn.ts';
import { usageOf } from '../model/usage.ts';
import { completed } from './wire-facts.fixture.ts';

// Facts for the tests of the session's detectors.

export const MINUTE = 60_000;

export const CALL: ToolCall = {
  call_id: 'call',
  tool: 'exec_command',
  kind: 'command',
  program: 'npm test',
  may_edit: false,
  argument_bytes: 20,
  hash: 'test',
};

/** A completed turn that calls a tool, and so leaves its thread at work. */
export function working(at: number, known: Partial<Turn> = {}): Fact[] {
  return completed(at, { prompt_id: 'prompt', tool_calls: [CALL], ...tokens(1000), ...known });
}

export function compaction(at: number, known: Partial<Turn> = {}): Fact[] {
  return working(at, { purpose: 'compaction', tool_calls: [], ...known });
}

export function tokens(input: number, cached = 0): Partial<Turn> {
  return { usage: usageOf({ input, cached, output: 0 }) };
}

/** By default, of a test command that failed. */
export function result(at: number, known: Partial<ToolResult> = {}): Fact {
  const { tool, kind, program, may_edit, hash: call_hash } = CALL;
  const output = { output_hash: 'failure', output_bytes: 9, exit_code: 1, failed: true, start_failure: null };
  const call = { tool, kind, program, may_edit, call_hash, duration_ms: null };
  return {
    type: 'tool_result',
    at,
    result: { thread_id: 'main', source: 'rollout', ...call, ...output, ...known },
  };
}

export const EDIT: Partial<ToolResult> = { call_hash: 'edit', may_edit: true, exit_code: 0, failed: false };

/** The facts of `count` rounds, a second apart. */
export function rounds(count: number, round: (at: number, index: number) => (Fact | Fact[])[]): Fact[] {
  return Array.from({ length: count }, (_, index) => round(1000 * (index + 1), index).flat()).flat();
}
