import type { Cause } from '../model/causes.ts';
import { asNumber, asObject, asText, type JsonObject } from '../model/json.ts';
import { type TurnError, turnError } from '../model/turn.ts';
import { NO_CONFIDENCES } from '../privacy/redact.ts';
import { classifyError } from '../wire/failure.ts';

/** By Codex's own name for the error that ended a prompt. */
const CAUSES = new Map<string, Cause>([
  ['usage_limit_exceeded', 'usage_limit'],
  ['rate_limit_exceeded', 'rate_limited'],
  ['context_window_exceeded', 'context_exceeded'],
  ['server_overloaded', 'provider_overloaded'],
  ['internal_server_error', 'upstream_error'],
  ['unauthorized', 'auth_failed'],
  ['bad_request', 'request_rejected'],
  ['response_stream_disconnected', 'stream_cut'],
]);

/**
 * The `error` of a `task_complete` line, where it shows that a request failed. Its message is not kept: with no
 * request at hand, a prompt or a key that it quotes could not be recognised.
 */
export function failureIn(error: JsonObject, at: number): TurnError | null {
  const info = error.codex_error_info;
  const code = asText(info) ?? Object.keys(asObject(info))[0] ?? '';
  const message = asText(error.message) ?? '';
  const status = asNumber(
    asObject(asObject(info)[code]).http_status_code ?? /\bstatus:? (\d{3})\b/.exec(message)?.[1],
  );

  const named = CAUSES.get(code) ?? (message.startsWith('stream disconnected') ? 'stream_cut' : null);
  const cause =
    named ?? (status && classifyError({ status, headers: {}, body: message }, NO_CONFIDENCES, at).cause);
  return cause ? turnError(cause, { code: CAUSES.has(code) ? code : null, http_status: status }) : null;
}
