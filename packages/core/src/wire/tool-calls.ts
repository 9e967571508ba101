import { asObject, asText, type JsonObject, jsonOf } from '../model/json.ts';
import { type ToolCall, type ToolKind, workingCalls } from '../model/tool.ts';
import type { KeyedHash } from '../privacy/keyed-hash.ts';
import { programOf } from '../privacy/program.ts';
import { shortName } from '../privacy/redact.ts';
import { parseWithinLimits } from './scan.ts';
import { innerCalls } from './script.ts';
import { onlyLooks } from './tool-effects.ts';

const SHELL_TOOLS = new Set(['exec_command', 'shell', 'shell_command', 'local_shell', 'container.exec']);
const WAITING_TOOLS = new Set(['wait', 'wait_agent', 'sleep']);
const LOOKING_TOOLS = new Set(['exec', 'update_plan', 'view_image', 'web_search', 'tool_search', 'get_goal']);
const MOST_INNER_CALLS = 64;

/** The calls in one output item: none, one, or a script and those inside it. */
export function toolCallsIn(item: JsonObject, hash: KeyedHash): ToolCall[] {
  const type = asText(item.type) ?? '';
  if (!type.endsWith('_call')) return [];

  const callId = asText(item.call_id);
  const tool = toolName(item, type);
  const given = item.arguments ?? item.input ?? item.action ?? '';
  const source = typeof given === 'string' ? given : jsonOf(given);
  const describe = (name: string, input: unknown, text: string): ToolCall => ({
    call_id: callId && shortName(callId),
    ...describeCall(name, asObject(input), text, hash),
  });

  if (type !== 'custom_tool_call' || tool !== 'exec')
    return [describe(tool, parseWithinLimits(source), source)];
  const inner = innerCalls(source).slice(0, MOST_INNER_CALLS);
  return [
    { ...describe(tool, null, source), kind: 'script' },
    ...inner.map((call) => describe(call.tool, call.input, call.source)),
  ];
}

export function onlyWaits(calls: ToolCall[]): boolean {
  return calls.length > 0 && workingCalls(calls).every(({ kind }) => kind === 'wait');
}

/** `command` is a line for a shell, or an argument list, which is usually a shell and its line. */
export function describeCommand(
  command: unknown,
  hash: KeyedHash,
): Pick<ToolCall, 'kind' | 'program' | 'may_edit' | 'hash'> {
  const words = [command].flat().map((word) => asText(word) ?? '');
  const line = /^-l?c$/.test(words[1] ?? '') ? (words[2] ?? '') : words.join(' ');
  const program = programOf(line);
  const kind = kindOfCommand(line, program);
  return { kind, program, may_edit: !onlyLooks(line), hash: hash(line) };
}

function kindOfCommand(line: string, program: string | null): ToolCall['kind'] {
  if (/^\s*sleep [\d.]+\w?\s*$/.test(line)) return 'wait';
  return program === 'apply_patch' ? 'edit' : 'command';
}

function toolName(item: JsonObject, type: string): string {
  const name = asText(item.name) ?? type.replace(/_call$/, '');
  const namespace = asText(item.namespace);
  return namespace?.startsWith('mcp__') ? `${shortName(namespace).replace(/_+$/, '')}__${name}` : name;
}

function describeCall(
  tool: string,
  input: JsonObject,
  source: string,
  hash: KeyedHash,
): Omit<ToolCall, 'call_id'> {
  const command = SHELL_TOOLS.has(tool) ? (input.cmd ?? input.command) : undefined;
  const kind = kindOf(tool, input);
  const may_edit = kind !== 'wait' && !LOOKING_TOOLS.has(tool);
  return {
    tool: shortName(tool),
    argument_bytes: Buffer.byteLength(source),
    ...(command
      ? describeCommand(command, hash)
      : { kind, program: null, may_edit, hash: hash(`${tool} ${source}`) }),
  };
}

function kindOf(tool: string, input: JsonObject): ToolKind {
  if (SHELL_TOOLS.has(tool)) return 'command';
  if (tool === 'apply_patch') return 'edit';
  if (tool === 'write_stdin') return 'chars' in input && input.chars !== '' ? 'other' : 'wait';
  // Inside a script, a tool's namespace is a prefix of its name.
  return WAITING_TOOLS.has(tool.replace(/^(collaboration|clock)_+/, '')) ? 'wait' : 'other';
}
