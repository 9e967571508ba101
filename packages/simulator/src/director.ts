import { randomBytes } from 'node:crypto';
import type { Performance } from './play.ts';
import type { Reply, Tokens, Toolset } from './reply.ts';
import type { Item, ModelRequest } from './request.ts';
import type { Scenario } from './story.ts';

/** What was served, under the names that Blackbox reports it by. Prewarms are left out, as Codex leaves them out. */
export interface Served {
  turns: number;
  input_tokens: number;
  cached_input_tokens: number;
  output_tokens: number;
  reasoning_output_tokens: number;
  total_tokens: number;
}

interface ThreadMemory {
  toolset: Toolset;
  lastInput: number;
}

const FIRST_PROMPT_TOKENS = 9_001;

/** Asks the scenario for each reply, fills in ids and token counts, and keeps the bill. */
export class Director {
  readonly served: Served = {
    turns: 0,
    input_tokens: 0,
    cached_input_tokens: 0,
    output_tokens: 0,
    reasoning_output_tokens: 0,
    total_tokens: 0,
  };
  readonly #scenario: Scenario;
  readonly #threads = new Map<string, ThreadMemory>();
  readonly #idPrefix: string;
  #count = 0;

  constructor(scenario: Scenario, idPrefix = randomBytes(6).toString('hex')) {
    this.#scenario = scenario;
    this.#idPrefix = idPrefix;
  }

  stage(request: ModelRequest): Performance {
    const reply = this.#scenario(request);
    const thread = this.#thread(request);
    this.#count += 1;
    const id = `${this.#idPrefix}${this.#count}`;
    const tokens = reply.tokens === undefined ? this.#usualTokens(request, thread) : reply.tokens;

    return {
      reply,
      responseId: `resp_${id}`,
      model: reply.servedModel ?? request.body.model,
      items: reply.items(thread.toolset).map((item, index) => withIds(item, `${id}_${index}`)),
      tokens,
      onBilled: () => this.#bill(request, reply, tokens),
    };
  }

  /** For load: the scenario's reply as it is, without reading the request. */
  stageUnread(request: ModelRequest): Performance {
    const reply = this.#scenario(request);
    this.#count += 1;
    const id = `${this.#idPrefix}${this.#count}`;
    const items = reply.items('script').map((item, index) => withIds(item, `${id}_${index}`));
    const tokens = reply.tokens ?? null;
    return { reply, responseId: `resp_${id}`, model: reply.servedModel, items, tokens, onBilled() {} };
  }

  #thread(request: ModelRequest): ThreadMemory {
    const thread = this.#threads.get(request.threadId) ?? { toolset: 'shell_only', lastInput: 0 };
    this.#threads.set(request.threadId, thread);
    // A socket declares its tools once, in its first request.
    if (thread.toolset === 'shell_only') thread.toolset = declaredToolset(request);
    return thread;
  }

  #usualTokens(request: ModelRequest, thread: ThreadMemory): Tokens {
    if (request.kind === 'prewarm') return { input: FIRST_PROMPT_TOKENS, output: 0 };
    const cached = thread.lastInput;
    const input = cached === 0 ? FIRST_PROMPT_TOKENS : cached + 317;
    thread.lastInput = request.kind === 'compaction' ? 0 : input;
    return { input, cached, output: 83, reasoning: 29 };
  }

  #bill(request: ModelRequest, reply: Reply, tokens: Tokens | null): void {
    if (request.kind === 'prewarm' || !tokens || reply.rawUsage) return;
    this.served.turns += 1;
    this.served.input_tokens += tokens.input;
    this.served.cached_input_tokens += tokens.cached ?? 0;
    this.served.output_tokens += tokens.output;
    this.served.reasoning_output_tokens += tokens.reasoning ?? 0;
    this.served.total_tokens += tokens.input + tokens.output;
  }
}

function declaredToolset({ body }: ModelRequest): Toolset {
  const declarations = [body.tools, body.input?.filter?.((item) => item?.type === 'additional_tools')];
  const text = JSON.stringify(declarations);
  if (text.includes('"name":"exec"')) return 'script';
  return text.includes('"name":"apply_patch"') ? 'direct' : 'shell_only';
}

function withIds(item: Item, id: string): Item {
  const isCall = item.type?.endsWith('_call');
  return { id: `item_${id}`, ...(isCall ? { call_id: `call_${id}` } : {}), ...item };
}
