import type { Item } from './request.ts';

/** Tokens as the upstream reports them: cached are inside input, reasoning inside output. */
export interface Tokens {
  input: number;
  cached?: number;
  output: number;
  reasoning?: number;
}

export type StallPoint = 'before_headers' | 'before_first_event' | 'mid_stream' | 'keepalives_only';

export type Ending =
  | { type: 'completed' }
  | { type: 'failed'; code: string; message: string }
  | { type: 'incomplete'; reason: string }
  | { type: 'refused'; status: number; error: Record<string, unknown> }
  | { type: 'stalled'; at: StallPoint }
  | { type: 'cut'; how: 'end' | 'reset'; closeCode?: number };

/** The ways in which real servers differ when they write SSE. */
export interface Framing {
  noContentType?: boolean;
  crlf?: boolean;
  dataOnly?: boolean;
  doneMarker?: boolean;
  gzip?: boolean;
  /** Pauses inside each event's first character of several bytes. */
  splitCharacters?: boolean;
}

/** How a thread calls its tools. A model that Codex does not know gets a shell, and no tool for patches. */
export type Toolset = 'script' | 'direct' | 'shell_only';

export interface Reply {
  items: (toolset: Toolset) => Item[];
  ending: Ending;
  /** Default: a prompt that grows, and is mostly cached, turn by turn. `null` reports no usage. */
  tokens?: Tokens | null;
  /** Sent as the usage object itself, for malformed accounting. */
  rawUsage?: unknown;
  servedModel?: string;
  serviceTier?: string;
  /** `false` has Codex ask again though no tool was called. */
  endTurn?: boolean;
  headers?: Record<string, string>;
  quota?: { usedPercent: number; windowMinutes: number; resetAt: number }[];
  /** Silence before the headers and `response.created`. */
  latencyMs?: number;
  /** Silence between `response.created` and the output. */
  thinkMs?: number;
  /** The output waits for this, so that a test can look at a turn in flight. */
  holdUntil?: Promise<unknown>;
  deltas?: number;
  deltaPauseMs?: number;
  repeatTerminalEvent?: boolean;
  /** Leaves it to the client to close the connection after the last event. */
  staysOpen?: boolean;
  framing?: Framing;
}

export type ReplyOptions = Partial<Reply>;

export function replies(items: Item[], options: ReplyOptions = {}): Reply {
  return { items: () => items, ending: { type: 'completed' }, ...options };
}

export function says(text: string, options?: ReplyOptions): Reply {
  return replies([{ type: 'message', role: 'assistant', content: [{ type: 'output_text', text }] }], options);
}

export function saysNothing(options?: ReplyOptions): Reply {
  return replies([], options);
}

export function runsScript(source: string, options?: ReplyOptions): Reply {
  return replies([script(source)], options);
}

export function calls(name: string, input: object, options?: ReplyOptions & { namespace?: string }): Reply {
  return replies([functionCall(name, input, options?.namespace)], options);
}

export function runs(command: string, options?: ReplyOptions): Reply {
  // Codex hands a command back unfinished after ten seconds unless it is told to wait longer.
  const input = { cmd: command, login: false, yield_time_ms: 30_000 };
  const source = `text(await tools.exec_command(${JSON.stringify(input)}))`;
  const items = (toolset: Toolset): Item[] => [
    toolset === 'script' ? script(source) : functionCall('exec_command', input),
  ];
  return replies([], { items, ...options });
}

export function addsFile(path: string, line: string, options?: ReplyOptions): Reply {
  const patch = `*** Begin Patch\n*** Add File: ${path}\n+${line}\n*** End Patch\n`;
  const calls: Record<Toolset, Item> = {
    script: script(`text(await tools.apply_patch(${JSON.stringify(patch)}))`),
    direct: { type: 'custom_tool_call', name: 'apply_patch', input: patch },
    shell_only: functionCall('exec_command', { cmd: `apply_patch <<'PATCH'\n${patch}PATCH`, login: false }),
  };
  return replies([], { items: (toolset) => [calls[toolset]], ...options });
}

export function spawnsAgent(name: string, options?: ReplyOptions): Reply {
  const input = { task_name: name, message: `Work on ${name}.` };
  return calls('spawn_agent', input, { namespace: 'collaboration', ...options });
}

export function waitsForAgent(options?: ReplyOptions): Reply {
  return calls('wait_agent', {}, { namespace: 'collaboration', ...options });
}

export function refuses(status: number, error: Record<string, unknown>, options?: ReplyOptions): Reply {
  return replies([], { ending: { type: 'refused', status, error }, ...options });
}

export function fails(code: string, message: string, options?: ReplyOptions): Reply {
  return replies([], { ending: { type: 'failed', code, message }, ...options });
}

export function stopsShort(reason: string, options?: ReplyOptions): Reply {
  return says('As I was', { ending: { type: 'incomplete', reason }, ...options });
}

export function stalls(at: StallPoint, options?: ReplyOptions): Reply {
  return replies([], { ending: { type: 'stalled', at }, ...options });
}

export function cutsStream(how: 'end' | 'reset', options?: ReplyOptions): Reply {
  return replies([], { ending: { type: 'cut', how }, ...options });
}

function script(source: string): Item {
  return { type: 'custom_tool_call', name: 'exec', input: source };
}

function functionCall(name: string, input: object, namespace?: string): Item {
  return { type: 'function_call', name, namespace, arguments: JSON.stringify(input) };
}
