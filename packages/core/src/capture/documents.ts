import type { IncomingHttpHeaders } from 'node:http';
import { asObject, isObject, type JsonObject, parseJson } from '../model/json.ts';
import type { Turn } from '../model/turn.ts';
import { credentialsIn, MASK } from '../privacy/redact.ts';
import { withoutSecrets } from '../privacy/secrets.ts';
import { decodeRequest } from '../wire/encoding.ts';

export interface CapturedRequest {
  side: 'request';
  /** `null` where it was too large to hold. */
  bytes: Uint8Array<ArrayBuffer> | null;
  encoding: string | null;
}

export interface CapturedResponse {
  side: 'response';
  status: number | null;
  headers: IncomingHttpHeaders;
  events: string[];
  /** A reply that was no event stream. */
  body: unknown;
  hasGaps: boolean;
}

/** One side of a turn as it passed, credentials and all. */
export interface Sighting {
  turn: Turn;
  url: string;
  requestHeaders: IncomingHttpHeaders;
  part: CapturedRequest | CapturedResponse;
}

/** Headers that describe. Any other may be a credential, since providers name their own. */
const DESCRIPTIVE = new RegExp(
  `^(${[
    'accept.*|content-.*|cache-control|date|server|user-agent|retry-after|x-request-id|cf-ray|x-ratelimit-.*',
    'originator|version|(session|thread)[-_]id|x-client-request-id|x-openai-subagent|x-openai-internal-.*',
    '(x-)?openai-(beta|model|version|processing-ms)|x-models-etag|x-codex-exclude.*|connection|upgrade|transfer-encoding',
    'x-codex-(turn-metadata|beta-features|routing-hint|(window|parent-thread|installation)-id)',
    'x-codex-(.*-)?(primary|secondary|credits|plan)-.*',
  ].join('|')})$`,
  'i',
);

/** What goes into a file: decoded, and masked. */
export async function documentOf({ turn, url, requestHeaders, part }: Sighting): Promise<unknown> {
  const credentials = credentialsIn(undescriptive(requestHeaders), new URL(url));
  const { id: turn_id, session_id, thread_id, purpose, transport } = turn;
  const place = { schema: 1, turn_id, session_id, thread_id, purpose, transport };
  const document =
    part.side === 'request'
      ? { ...place, url: turn.url, headers: maskedHeaders(requestHeaders), ...(await requestBody(part)) }
      : { ...place, status: turn.status, ...responseBody(part) };
  return withoutSecrets(document, credentials);
}

async function requestBody({ bytes, encoding }: CapturedRequest): Promise<JsonObject> {
  const text = bytes && (await decodeRequest(bytes, encoding))?.toString();
  return typeof text === 'string' ? { body: parseJson(text) ?? text } : { unreadable: true };
}

function responseBody({ status, headers, events, body, hasGaps }: CapturedResponse): JsonObject {
  const parsed = events.map((text) => withMaskedHeaders(parseJson(text) ?? text));
  return {
    http_status: status,
    headers: maskedHeaders(headers),
    has_gaps: hasGaps || undefined,
    ...(body === undefined ? { events: joinDeltas(parsed) } : { body }),
  };
}

/** Each streamed text becomes one event, where it began: no pattern would know a secret in pieces. */
function joinDeltas(events: unknown[]): unknown[] {
  const streams = new Map<string, JsonObject & { delta: string; deltas: number }>();
  return events.flatMap((event) => {
    if (!isObject(event) || typeof event.delta !== 'string') return [event];
    const { type, item_id, output_index, content_index, summary_index } = event;
    const place = { type, item_id, output_index, content_index, summary_index };
    const key = JSON.stringify(place);
    const stream = streams.get(key) ?? { ...place, deltas: 0, delta: '' };
    streams.set(key, stream);
    stream.delta += event.delta;
    stream.deltas += 1;
    return stream.deltas === 1 ? [stream] : [];
  });
}

/** On a socket, headers come inside events. */
function withMaskedHeaders(event: unknown): unknown {
  if (!isObject(event)) return event;
  return {
    ...event,
    ...(isObject(event.headers) && { headers: maskedHeaders(event.headers) }),
    ...(isObject(asObject(event.response).headers) && { response: withMaskedHeaders(event.response) }),
  };
}

function maskedHeaders(headers: JsonObject): JsonObject {
  const entries = Object.entries(headers);
  return Object.fromEntries(entries.map(([name, value]) => [name, DESCRIPTIVE.test(name) ? value : MASK]));
}

function undescriptive(headers: IncomingHttpHeaders): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !DESCRIPTIVE.test(name)));
}
