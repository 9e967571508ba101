import type { Cause } from '../model/causes.ts';
import { codeOf, messageOf } from '../model/errors.ts';
import { asNumber, asObject, asText, isObject, type JsonObject } from '../model/json.ts';
import { readDuration } from '../model/quantities.ts';
import { type Evidence, type TurnError, turnError } from '../model/turn.ts';
import { type Confidences, NO_CONFIDENCES, redactMessage } from '../privacy/redact.ts';
import { epochMsOf } from './quota.ts';

/** An error as the upstream stated it: in an HTTP reply, an error frame or a failed response. */
export interface StatedError {
  status: number | null;
  headers: JsonObject;
  /** The object that holds `error`, or plain text. */
  body: unknown;
}

/** Codex answers these by reconnecting and sending the whole input. */
const ROUTINE_CODES = /websocket_connection_limit_reached|previous_response_not_found/;

const CAUSES_BY_CODE: [RegExp, Cause][] = [
  [/usage_limit_reached|insufficient_quota|usage_not_included/, 'usage_limit'],
  [/server_is_overloaded|slow_down|overloaded_error/, 'provider_overloaded'],
  [/rate_limit/, 'rate_limited'],
  [/context_length_exceeded|exceed_context_size/, 'context_exceeded'],
  [/invalid_api_key|token_expired/, 'auth_failed'],
];

/** vLLM, LM Studio and Ollama say these in words, with no code of their own. */
const CAUSES_BY_MESSAGE: [RegExp, Cause][] = [
  [
    /maximum context length|(exceeds|greater than) the (available )?context (length|size|window)/i,
    'context_exceeded',
  ],
  [/\bmodel ['"`]?\S{1,200} (not found|does not exist)/i, 'request_rejected'],
];

const CAUSES_BY_STATUS: Record<number, Cause> = {
  401: 'auth_failed',
  402: 'usage_limit',
  403: 'auth_failed',
  404: 'wrong_base_url',
  408: 'upstream_error',
  413: 'request_too_large',
  429: 'rate_limited',
};

export function classifyError(stated: StatedError, confidences: Confidences, now: number): TurnError {
  const body = asObject(stated.body);
  const error = isObject(body.error) ? body.error : body;
  const names = [error.code, error.type].filter((name) => typeof name === 'string' && name !== 'error');
  const message =
    asText(error.message) ?? asText(body.error) ?? asText(body.detail) ?? plainText(stated.body);
  const redact = (text: unknown): string | null => (text ? redactMessage(String(text), confidences) : null);

  return turnError(causeOf(names.join(' '), message ?? '', stated), {
    code: redact(names[0]),
    message: redact(message),
    http_status: stated.status,
    retry_at: retryTime(error, stated.headers, message ?? '', now),
    evidence: contextSizes(error),
  });
}

/** A connection that could not be made. `via` names the proxy and certificate variables in force. */
export function classifyConnectionError(error: unknown, host: string, via: Evidence): TurnError {
  return turnError(isTlsError(error) ? 'tls_error' : 'upstream_unreachable', {
    code: codeOf(error),
    message: redactMessage(messageOf(error), NO_CONFIDENCES) || null,
    evidence: { host, ...via },
  });
}

/** Unlike an outage, this does not pass with time. */
export function isTlsError(error: unknown): boolean {
  return /CERT|SSL|TLS|EPROTO|UNABLE_TO_|SELF_SIGNED|INVALID_(CA|PURPOSE)/.test(codeOf(error) ?? '');
}

function causeOf(names: string, message: string, { status, headers }: StatedError): Cause | null {
  if (ROUTINE_CODES.test(names) || status === 426) return null;
  if (headers['cf-mitigated'] === 'challenge') return 'edge_challenge';
  const named = CAUSES_BY_CODE.find(([pattern]) => pattern.test(names))?.[1];
  if (named) return named;
  // The URL was right where the server knew enough to miss the model.
  if (names.includes('model_not_found')) return 'request_rejected';
  const described = CAUSES_BY_MESSAGE.find(([pattern]) => pattern.test(message))?.[1];
  if (described) return described;
  if (status === null) return /invalid_|policy/.test(names) ? 'request_rejected' : 'upstream_error';
  return CAUSES_BY_STATUS[status] ?? (status >= 500 ? 'upstream_error' : 'request_rejected');
}

function plainText(body: unknown): string | null {
  const text = asText(body);
  return text?.trimStart().startsWith('<') ? null : text;
}

function retryTime(error: JsonObject, headers: JsonObject, message: string, now: number): number | null {
  const header = asText(headers['retry-after']) ?? '';
  const seconds = asNumber(error.resets_in_seconds) ?? asNumber(header);
  const phrase = /try again in ((?:[\d.]{1,12} ?(?:ms|seconds?|minutes?|[smh])){1,3})/i.exec(message)?.[1];
  const delay = seconds === null ? readDuration(phrase ?? '') : seconds * 1000;
  return epochMsOf(error.resets_at) ?? epochMsOf((delay === null ? Date.parse(header) : now + delay) / 1000);
}

/** llama.cpp states both sizes. */
function contextSizes(error: JsonObject): Evidence {
  const window = asNumber(error.n_ctx);
  return window === null
    ? {}
    : { server_context_tokens: window, prompt_tokens: asNumber(error.n_prompt_tokens) };
}
