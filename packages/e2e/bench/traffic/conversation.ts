import { randomUUID } from 'node:crypto';
import type { Item } from '@blackbox/simulator/request';
import { Zstd } from '@hpcc-js/wasm-zstd';
import { opening, pastTurn, screenshot, toolOutput } from './items.ts';
import { SHAPE_HEADER, SHAPES, type Shape, type ShapeName } from './shapes.ts';

const MODEL = 'gpt-5.5';
const zstd = await Zstd.load();

/** A session already as long as its shape says, which grows by each reply and its tool's output. */
export class Conversation {
  readonly headers: Record<string, string>;
  readonly #id = randomUUID();
  readonly #metadata = JSON.stringify({
    session_id: this.#id,
    thread_id: this.#id,
    turn_id: randomUUID(),
    window_number: 0,
    request_kind: 'turn',
    thread_source: 'user',
    workspaces: { '/home/me/project': {} },
    model: MODEL,
    reasoning_effort: 'medium',
  });
  readonly #input: Buffer[] = [];
  readonly #shape: Shape;
  #bytes = 0;

  constructor(shape: ShapeName) {
    this.#shape = SHAPES[shape];
    this.headers = {
      authorization: 'Bearer sk-dummy',
      originator: 'codex_exec',
      'session-id': this.#id,
      'thread-id': this.#id,
      'x-codex-turn-metadata': this.#metadata,
      [SHAPE_HEADER]: shape,
      ...(this.#shape.isZstd && { 'content-encoding': 'zstd' }),
    };
    this.#append(opening());
    while (this.#bytes < SHAPES[shape].requestBytes) this.#append(pastTurn(this.#input.length));
  }

  /** The next request, with the whole input. `leading` holds the keys that a transport puts first. */
  request(leading: object): Buffer {
    const before = JSON.stringify({ ...leading, model: MODEL, instructions: 'You are a coding agent.' });
    const after = JSON.stringify({
      tool_choice: 'auto',
      parallel_tool_calls: true,
      reasoning: { effort: 'medium' },
      store: false,
      stream: true,
      include: ['reasoning.encrypted_content'],
      prompt_cache_key: this.#id,
      client_metadata: { 'x-codex-turn-metadata': this.#metadata },
    });
    const head = Buffer.from(`${before.slice(0, -1)},"input":[`);
    const body = Buffer.concat([head, ...this.#input, Buffer.from(`],${after.slice(1)}`)]);
    return this.#shape.isZstd ? packed(body) : body;
  }

  hear(reply: Item[]): void {
    const outputs = reply.filter((item) => item.call_id).map((call) => toolOutput(call.call_id, 3));
    const images = this.#shape.imageBytes ? [screenshot(this.#shape.imageBytes)] : [];
    this.#append([...reply, ...outputs, ...images]);
  }

  #append(items: Item[]): void {
    const separator = this.#input.length > 0 ? ',' : '';
    const bytes = Buffer.from(separator + JSON.stringify(items).slice(1, -1));
    this.#input.push(bytes);
    this.#bytes += bytes.length;
  }
}

/** As Codex does it: a stream at level 3, whose frame states no size. */
function packed(body: Buffer): Buffer {
  zstd.reset();
  zstd.setCompressionLevel(3);
  return Buffer.concat([zstd.compressChunk(body), zstd.compressEnd()]);
}
