import { codesOf, failureDetector, quoteOf, upstreamOf } from '../failures.ts';

export const authFailed = failureDetector('auth_failed', (failure) => {
  const { error } = failure;
  const isForbidden = error.http_status === 403;
  return {
    seen: `${upstreamOf(failure)} ${isForbidden ? 'denied access' : 'rejected the credentials'}${codesOf(error)}${quoteOf(error)}`,
    next_action: isForbidden
      ? 'Check that this account may use the model from this network, or run `codex login`.'
      : undefined,
  };
});
