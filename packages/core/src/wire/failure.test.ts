import { expect, test } from 'vitest';
import { NO_CONFIDENCES } from '../privacy/redact.ts';
import { classifyError } from './failure.ts';

const NOW = 1_800_000_000_000;
const classify = (status: number | null, body: unknown, headers = {}) =>
  classifyError({ status, body, headers }, NO_CONFIDENCES, NOW);

test.each([
  [401, { code: 'invalid_api_key' }, 'auth_failed'],
  [429, { type: 'usage_limit_reached' }, 'usage_limit'],
  [429, { code: 'insufficient_quota' }, 'usage_limit'],
  [429, {}, 'rate_limited'],
  [404, {}, 'wrong_base_url'],
  [404, { code: 'model_not_found' }, 'request_rejected'],
  [400, { code: 400, type: 'exceed_context_size_error' }, 'context_exceeded'],
  [400, { code: 'previous_response_not_found' }, null],
  [404, { message: "model 'qwen3' not found" }, 'request_rejected'],
  [400, { message: "This model's maximum context length is 8192 tokens." }, 'context_exceeded'],
  [402, {}, 'usage_limit'],
  [408, {}, 'upstream_error'],
  [413, {}, 'request_too_large'],
  [503, { code: 'server_is_overloaded' }, 'provider_overloaded'],
  [502, {}, 'upstream_error'],
  [null, { code: 'context_length_exceeded' }, 'context_exceeded'],
  [null, { code: 'server_error' }, 'upstream_error'],
])('status %s with %j is %s', (status, error, cause) => {
  expect(classify(status, { error }).cause).toBe(cause);
});

test("an edge's challenge is no failed login, and its page is not kept", () => {
  const error = classify(403, '<html>Just a moment</html>', { 'cf-mitigated': 'challenge' });
  expect(error).toMatchObject({ cause: 'edge_challenge', message: null });
});

test.each([
  [{ resets_at: NOW / 1000 + 60 }, {}, 60_000],
  [{ resets_in_seconds: 30 }, {}, 30_000],
  [{}, { 'retry-after': '7' }, 7000],
  [{}, { 'retry-after': new Date(NOW + 9000).toUTCString() }, 9000],
  [{ message: 'Please try again in 1m30s.' }, {}, 90_000],
  [{ message: 'Please try again in 250ms.' }, {}, 250],
])('the time to come back is read from %j %j', (error, headers, delay) => {
  expect(classify(429, { error }, headers).retry_at).toBe(NOW + delay);
});
