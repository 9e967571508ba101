import type { IncomingHttpHeaders } from 'node:http';
import { decompress } from 'fzstd';

export type Item = { type?: string; [field: string]: unknown };

interface RequestBody {
  model?: string;
  generate?: boolean;
  input?: Item[];
  tools?: Item[];
  client_metadata?: Record<string, string>;
  [field: string]: unknown;
}

interface TurnMetadata {
  session_id?: string;
  thread_id?: string;
  parent_thread_id?: string;
  request_kind?: string;
  thread_source?: string;
  [field: string]: unknown;
}

/** One model request as it reached the simulator. Parsed on first use, so that benchmarks can skip that. */
export class ModelRequest {
  readonly transport: 'sse' | 'websocket';
  readonly url: string;
  readonly headers: IncomingHttpHeaders;
  readonly bytes: Buffer;
  #body: RequestBody | undefined;

  constructor(transport: 'sse' | 'websocket', url: string, headers: IncomingHttpHeaders, bytes: Buffer) {
    this.transport = transport;
    this.url = url;
    this.headers = headers;
    this.bytes = bytes;
  }

  get text(): string {
    const compressed = this.transport === 'sse' && this.headers['content-encoding'] === 'zstd';
    return Buffer.from(compressed ? decompress(this.bytes) : this.bytes).toString();
  }

  /** Empty when the request is not JSON: tests send such requests on purpose. */
  get body(): RequestBody {
    try {
      this.#body ??= JSON.parse(this.text) as RequestBody;
    } catch {
      this.#body = {};
    }
    return this.#body;
  }

  get metadata(): TurnMetadata {
    const text =
      this.body.client_metadata?.['x-codex-turn-metadata'] ?? this.headers['x-codex-turn-metadata'];
    return typeof text === 'string' ? JSON.parse(text) : {};
  }

  get threadId(): string {
    return this.metadata.thread_id ?? String(this.headers['thread-id'] ?? '');
  }

  get kind(): 'prewarm' | 'compaction' | 'title' | 'subagent' | 'user' {
    const { request_kind: kind, thread_source: source } = this.metadata;
    if (this.body.generate === false) return 'prewarm';
    if (kind === 'compaction' || this.url.endsWith('/compact')) return 'compaction';
    if (source === 'thread_title') return 'title';
    if (source === 'subagent' || this.headers['x-codex-parent-thread-id']) return 'subagent';
    return 'user';
  }
}
