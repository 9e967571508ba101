import { asArray, asNumber, asObject, asText, isObject, type JsonObject } from '../model/json.ts';
import type { QuotaReading } from '../model/quota.ts';
import type { ToolCall } from '../model/tool.ts';
import type { KeyedHash } from '../privacy/keyed-hash.ts';
import { shortName } from '../privacy/redact.ts';
import type { StatedError } from './failure.ts';
import { LARGEST_INSPECTED_EVENT } from './limits.ts';
import { quotaInHeaders, quotaInRateLimits } from './quota.ts';
import { parseWithinLimits } from './scan.ts';
import { toolCallsIn } from './tool-calls.ts';
import { textOf } from './tool-output.ts';
import { type ReportedUsage, readUsage } from './usage.ts';

export type ReplyEnding =
  | ({ type: 'completed' } & ReportedUsage)
  | ({ type: 'incomplete'; reason: string | null } & ReportedUsage)
  | ({ type: 'error'; stated: StatedError } & ReportedUsage);

/** What one event means for a turn's clock. A `notice` is news of something else, and no progress. */
export type Beat = 'delta' | 'progress' | 'keepalive' | 'notice';

const LEADING_TYPE = /^\{\s*"type":\s*"([^"]{1,80})"/;
const HEAD = 100;
const MOST_TOOL_CALLS = 512;
const MOST_QUOTA_WINDOWS = 32;
const CARRIES_FACTS =
  /^(response\.(created|output_item\.done|completed|done|incomplete|failed|metadata)|error|codex\..*)$/;

/** The type of an event that states it first, as Codex and OpenAI do. */
export function leadingType(data: string | Buffer): string | undefined {
  return LEADING_TYPE.exec(typeof data === 'string' ? data : data.toString('latin1', 0, HEAD))?.[1];
}

/** Gathers the facts of one reply from its headers and events, whichever transport they came by. */
export class ReplyReader {
  responseId: string | null = null;
  requestId: string | null = null;
  messageHash: string | null = null;
  readonly toolCalls: ToolCall[] = [];
  quota: QuotaReading[] = [];
  lastEvent: string | null = null;
  /** Whether some of the reply could not be read. */
  hasGaps = false;
  ending: ReplyEnding | null = null;
  /** Whether the model asked to go on, as `end_turn: false` does. */
  goesOn = false;

  readonly #hash: KeyedHash;
  #headerModel: string | null = null;
  #bodyModel: string | null = null;

  constructor(hash: KeyedHash) {
    this.#hash = hash;
  }

  /** The header is what Codex believes. Local servers answer with file paths, of which only the name is kept. */
  get servedModel(): string | null {
    const model = this.#headerModel ?? this.#bodyModel;
    const isPath = model !== null && /^([/~.]|\w:\\)|\.(gguf|bin|safetensors)$/.test(model);
    return model && shortName(isPath ? model.replace(/^.*[/\\](?=.)/, '') : model);
  }

  readHeaders(given: JsonObject): void {
    const headers = Object.fromEntries(
      Object.entries(given).map(([name, value]) => [name.toLowerCase(), value]),
    );
    const requestId = asText(headers['x-request-id'] ?? headers['x-oai-request-id'] ?? headers['cf-ray']);
    this.requestId = requestId ? shortName(requestId) : this.requestId;
    this.#headerModel = asText(headers['openai-model'] ?? headers['x-openai-model']) ?? this.#headerModel;
    this.#noteQuota(quotaInHeaders(headers));
  }

  /** Nearly all events are deltas, so the type is read from the first bytes and only the rest are parsed. */
  readEvent(data: string | Buffer): Beat {
    const stated = leadingType(data);
    if (stated !== undefined && !CARRIES_FACTS.test(stated)) return this.#beat(stated);
    if (data === '[DONE]') return 'notice';

    const event = data.length > LARGEST_INSPECTED_EVENT ? undefined : parseWithinLimits(data.toString());
    if (!isObject(event)) {
      this.hasGaps = true;
      return 'progress';
    }
    const type = asText(event.type) ?? (event.error ? 'error' : 'untyped');
    this.#readFacts(type, event);
    return this.#beat(shortName(type));
  }

  /** A reply that is one JSON value, as from `/responses/compact`. */
  readWhole(body: unknown): void {
    const response = asObject(body);
    const type = endingOf(response);
    if (type === 'completed' && !Array.isArray(response.output)) return;
    for (const item of asArray(response.output)) this.#readItem(asObject(item));
    this.#readFacts(`response.${type}`, { response });
  }

  refuse(stated: StatedError): void {
    this.ending = { type: 'error', stated, usage: null, usage_flaw: null };
  }

  #beat(type: string): Beat {
    if (type === 'keepalive') return 'keepalive';
    if (type.startsWith('codex.')) return 'notice';
    this.lastEvent = type;
    return type.endsWith('.delta') ? 'delta' : 'progress';
  }

  #readFacts(type: string, event: JsonObject): void {
    const response = asObject(event.response);
    const id = asText(response.id);
    this.responseId = id ? shortName(id) : this.responseId;
    this.#bodyModel = asText(response.model) ?? this.#bodyModel;
    const headers = asObject(response.headers ?? event.headers);
    this.readHeaders(headers);

    switch (type) {
      case 'response.output_item.done':
        this.#readItem(asObject(event.item));
        break;
      case 'codex.rate_limits':
        this.#noteQuota(quotaInRateLimits(event.rate_limits, event.metered_limit_name ?? event.limit_name));
        break;
      case 'response.completed':
      case 'response.done':
        this.goesOn = response.end_turn === false;
        this.ending = { type: 'completed', ...readUsage(response.usage) };
        break;
      case 'response.incomplete': {
        const reason = asText(asObject(response.incomplete_details).reason);
        this.ending = { type: 'incomplete', reason, ...readUsage(response.usage) };
        break;
      }
      case 'response.failed':
        this.ending = {
          type: 'error',
          stated: { status: null, headers, body: response },
          ...readUsage(response.usage),
        };
        break;
      case 'error':
        this.refuse({ status: asNumber(event.status ?? event.status_code), headers, body: event });
    }
  }

  #readItem(item: JsonObject): void {
    const text = item.type === 'message' ? textOf(item.content).trim() : '';
    if (text) this.messageHash = this.#hash(`${this.messageHash ?? ''}${text}`);
    if (this.toolCalls.length < MOST_TOOL_CALLS) this.toolCalls.push(...toolCallsIn(item, this.#hash));
  }

  #noteQuota(readings: QuotaReading[]): void {
    const isReplaced = (old: QuotaReading): boolean =>
      readings.some(
        ({ limit, window_minutes }) => limit === old.limit && window_minutes === old.window_minutes,
      );
    this.quota = [...this.quota.filter((old) => !isReplaced(old)), ...readings].slice(-MOST_QUOTA_WINDOWS);
  }
}

function endingOf({ error, status }: JsonObject): 'failed' | 'incomplete' | 'completed' {
  if (error) return 'failed';
  return status === 'incomplete' ? 'incomplete' : 'completed';
}
