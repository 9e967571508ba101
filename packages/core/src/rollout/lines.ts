import { asArray, asNumber, asObject, asText, isObject, type JsonObject, parseJson } from '../model/json.ts';
import type { ToolResult } from '../model/tool.ts';
import type { KeyedHash } from '../privacy/keyed-hash.ts';
import { describeCommand } from '../wire/tool-calls.ts';
import { readToolOutput } from '../wire/tool-output.ts';

/** What one line of a session file says, in Blackbox's words. Nothing in it is the user's text. */
export type RolloutEntry = { at: number } & (
  | { type: 'task_started'; window: number | null }
  | { type: 'turn_context'; cwd: string | null }
  | { type: 'tool_result'; result: Omit<ToolResult, 'thread_id'> }
  | { type: 'damaged' }
);

const NEWLINE = 0x0a;
const HEAD = 320;
// Most lines, and nearly all the bytes, are the conversation itself. Their first bytes tell them apart.
const CARRIES_FACTS = /"type": ?"(task_started|turn_context|CommandExecution|FileChange)"/;

/** Reads whole lines. `used` is how many bytes those were: a line that is still being written is left for later. */
export function readLines(bytes: Buffer, hash: KeyedHash): { entries: RolloutEntry[]; used: number } {
  const entries: RolloutEntry[] = [];
  let start = 0;
  for (let end = bytes.indexOf(NEWLINE); end !== -1; end = bytes.indexOf(NEWLINE, start)) {
    if (CARRIES_FACTS.test(bytes.toString('latin1', start, Math.min(end, start + HEAD)))) {
      const entry = readLine(parseJson(bytes.toString('utf8', start, end)), hash);
      if (entry) entries.push(entry);
    }
    start = end + 1;
  }
  return { entries, used: start };
}

function readLine(line: unknown, hash: KeyedHash): RolloutEntry | null {
  if (!isObject(line)) return { type: 'damaged', at: 0 };
  const at = Date.parse(asText(line.timestamp) ?? '');
  const payload = asObject(line.payload);
  if (line.type === 'turn_context') return { type: 'turn_context', at, cwd: asText(payload.cwd) };
  if (payload.type === 'task_started')
    return { type: 'task_started', at, window: asNumber(payload.model_context_window) };

  const item = payload.type === 'item_completed' ? asObject(payload.item) : {};
  if (item.type === 'CommandExecution')
    return { type: 'tool_result', at, result: commandResult(item, payload, hash) };
  if (item.type === 'FileChange') return { type: 'tool_result', at, result: editResult(item, payload, hash) };
  return null;
}

function commandResult(item: JsonObject, event: JsonObject, hash: KeyedHash): Omit<ToolResult, 'thread_id'> {
  const { kind, program, may_edit, hash: call_hash } = describeCommand(asArray(item.command), hash);
  const output = readToolOutput(asText(item.aggregated_output) ?? '', hash, asNumber(item.exit_code));
  return {
    source: 'rollout',
    tool: 'exec_command',
    kind,
    program,
    may_edit,
    call_hash,
    ...output,
    duration_ms: durationOf(event),
  };
}

function editResult(item: JsonObject, event: JsonObject, hash: KeyedHash): Omit<ToolResult, 'thread_id'> {
  return {
    source: 'rollout',
    tool: 'apply_patch',
    kind: 'edit',
    program: null,
    may_edit: true,
    call_hash: hash(JSON.stringify(item.changes ?? null)),
    ...readToolOutput(`${asText(item.stdout) ?? ''}${asText(item.stderr) ?? ''}`, hash),
    failed: item.status !== 'completed',
    duration_ms: durationOf(event),
  };
}

function durationOf(event: JsonObject): number | null {
  const [start, end] = [asNumber(event.started_at_ms), asNumber(event.completed_at_ms)];
  return start === null || end === null ? null : Math.max(0, end - start);
}
