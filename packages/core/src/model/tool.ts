/** A `script` is code mode's wrapper; the calls inside it follow it, under the same `call_id`. */
export type ToolKind = 'command' | 'edit' | 'wait' | 'script' | 'other';

/** What the model asked for. Intent is no proof that it ran: that is a `ToolResult`. */
export interface ToolCall {
  call_id: string | null;
  tool: string;
  kind: ToolKind;
  /** Of a command: its program, with a subcommand only from a fixed list. */
  program: string | null;
  /** False only for a call that is known to change nothing: a shell command can edit as well as a patch. */
  may_edit: boolean;
  argument_bytes: number;
  /** Keyed, so that equal calls can be told without keeping their arguments. */
  hash: string;
}

export interface ToolResult {
  thread_id: string;
  source: 'wire' | 'rollout';
  tool: string;
  kind: ToolKind;
  program: string | null;
  may_edit: boolean;
  call_hash: string;
  /** Keyed, and blind to the ids and timings that differ from one call to the next. */
  output_hash: string;
  output_bytes: number;
  exit_code: number | null;
  /** `null` where the witness cannot tell. */
  failed: boolean | null;
  /** Set when the environment kept a command from starting: one of a fixed list of reasons. */
  start_failure: string | null;
  duration_ms: number | null;
}

export function toolLabel({ tool, program }: Pick<ToolCall, 'tool' | 'program'>): string {
  return program ?? tool;
}

/** The calls that do the work: a script stands for itself only where nothing could be seen inside it. */
export function workingCalls(calls: ToolCall[]): ToolCall[] {
  return calls.filter(
    (call) =>
      call.kind !== 'script' || !calls.some((inner) => inner !== call && inner.call_id === call.call_id),
  );
}

/** The call that its thread then waits for. Calls with no id, such as a web search, ran at the provider and are over. */
export function awaitedCall(calls: ToolCall[]): ToolCall | undefined {
  const local = workingCalls(calls).filter(({ call_id }) => call_id !== null);
  return local.find(({ kind }) => kind !== 'wait') ?? local[0];
}
