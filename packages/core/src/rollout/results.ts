import { asArray, asNumber, asObject, asText, type JsonObject, jsonOf } from '../model/json.ts';
import type { ToolResult } from '../model/tool.ts';
import type { KeyedHash } from '../privacy/keyed-hash.ts';
import { describeCommand } from '../wire/tool-calls.ts';
import { readToolOutput } from '../wire/tool-output.ts';
import type { Line } from './lines.ts';

type Outcome = Omit<ToolResult, 'thread_id' | 'source' | 'duration_ms'>;

export const RESULT_KINDS = ['CommandExecution', 'FileChange'];

/** What a line of one of `RESULT_KINDS` says, in Blackbox's words. Nothing in it is the user's text. */
export function resultIn({ kind, payload }: Line, threadId: string, hash: KeyedHash): ToolResult {
  const item = asObject(payload.item);
  const [start, end] = [asNumber(payload.started_at_ms), asNumber(payload.completed_at_ms)];
  return {
    thread_id: threadId,
    source: 'rollout',
    ...(kind === 'FileChange' ? editOutcome(item, hash) : commandOutcome(item, hash)),
    duration_ms: start === null || end === null ? null : Math.max(0, end - start),
  };
}

/** The session file has every command's exit code, which code mode keeps off the wire. The wire has the other tools. */
export function joinResults(inFile: ToolResult[], onWire: ToolResult[]): ToolResult[] {
  const isInFile = ({ kind, call_hash }: ToolResult): boolean =>
    inFile.some(
      (result) =>
        kind === 'script' || (kind !== 'wait' && result.kind === kind) || result.call_hash === call_hash,
    );
  return [...inFile, ...onWire.filter((result) => !isInFile(result))];
}

function commandOutcome(item: JsonObject, hash: KeyedHash): Outcome {
  const { hash: call_hash, ...command } = describeCommand(asArray(item.command), hash);
  const output = readToolOutput(asText(item.aggregated_output) ?? '', hash, asNumber(item.exit_code));
  return { tool: 'exec_command', ...command, call_hash, ...output };
}

function editOutcome(item: JsonObject, hash: KeyedHash): Outcome {
  return {
    tool: 'apply_patch',
    kind: 'edit',
    program: null,
    may_edit: true,
    call_hash: hash(jsonOf(item.changes)),
    ...readToolOutput(`${asText(item.stdout) ?? ''}${asText(item.stderr) ?? ''}`, hash),
    failed: item.status !== 'completed',
  };
}
