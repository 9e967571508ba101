import { asArray, asObject, asText } from '../model/json.ts';
import { type ToolCall, type ToolResult, workingCalls } from '../model/tool.ts';
import type { KeyedHash } from '../privacy/keyed-hash.ts';

export type ToolOutput = Pick<
  ToolResult,
  'output_hash' | 'output_bytes' | 'exit_code' | 'failed' | 'start_failure'
>;

const HEAD = 400;
const HASHED_AT_EACH_END = 4096;

// A direct call states its exit code; in code mode it shows only where the script printed the result.
const EXIT_CODE =
  /^(?:Process exited with code|Exit code:) (-?\d{1,10})$|^\{"(?:chunk_id|wall_time_seconds).{0,80}?"exit_code":(-?\d{1,10})\b/m;
const TOOL_ERROR =
  /^(Script failed|\w+ (verification )?failed|unsupported (custom tool )?call|failed to parse|patch rejected)/;
/** Ids, clock times and durations, which differ between two runs of the same failing command. */
const INCIDENTAL =
  /(chunk.id|session.id|wall.time\w{0,20}|duration\w{0,20})\W{1,3}[\w.]+|\d[\d.]{0,20} ?(ms|s|seconds?)\b|\d\d:\d\d:\d\d[\d.]*/gi;

/** Signs that the environment, and not the command, is at fault. */
const START_FAILURES: [reason: string, sign: RegExp][] = [
  [
    'the sandbox cannot create its namespaces',
    /\bbwrap: .*(namespace|uid map|loopback|Operation not permitted)/,
  ],
  [
    'the sandbox cannot be set up',
    /\bbwrap: |sandbox-exec: |error (running|applying) (legacy )?(landlock|linux sandbox)/i,
  ],
  [
    'the sandbox helper is missing',
    /bubblewrap is unavailable|codex-linux-sandbox.*(not found|not provided|No such file)/,
  ],
  ['no process can be started', /Failed to create unified exec process|failed to spawn/i],
];

/** A tool's output is text, or a list of parts of which some are text. */
export function textOf(content: unknown): string {
  const parts = asArray(content).map((part) => asText(asObject(part).text) ?? '');
  return asText(content) ?? parts.join('\n');
}

/** `knownExitCode` is for the session file, which states it apart from the text. */
export function readToolOutput(
  text: string,
  hash: KeyedHash,
  knownExitCode: number | null = null,
): ToolOutput {
  const head = text.slice(0, HEAD);
  const stated = EXIT_CODE.exec(head);
  const exitCode = knownExitCode ?? (stated ? Number(stated[1] ?? stated[2]) : null);
  const failed = exitCode === null ? TOOL_ERROR.test(head) || null : exitCode !== 0;
  const ends =
    text.length > 2 * HASHED_AT_EACH_END
      ? text.slice(0, HASHED_AT_EACH_END) + text.slice(-HASHED_AT_EACH_END)
      : text;

  return {
    output_hash: hash(ends.replace(INCIDENTAL, '')),
    output_bytes: Buffer.byteLength(text),
    exit_code: exitCode,
    failed,
    start_failure: (failed && START_FAILURES.find(([, sign]) => sign.test(head))?.[0]) || null,
  };
}

/** Pairs one turn's calls with the outputs that the model was given, by call id. */
export function resultsOfCalls(
  threadId: string,
  turnCalls: ToolCall[],
  outputs: Map<string, ToolOutput>,
): ToolResult[] {
  return [...outputs].flatMap(([callId, output]): ToolResult | [] => {
    const calls = turnCalls.filter(({ call_id }) => call_id === callId);
    const working = workingCalls(calls);
    const call = working.length === 1 ? working[0] : calls[0];
    if (!call) return [];
    const { tool, kind, program, hash: call_hash } = call;
    const may_edit = working.some((inner) => inner.may_edit);
    return {
      thread_id: threadId,
      source: 'wire',
      tool,
      kind,
      program,
      may_edit,
      call_hash,
      duration_ms: null,
      ...output,
    };
  });
}
