import { codesOf, failureDetector, quoteOf, upstreamOf } from '../failures.ts';

export const upstreamError = failureDetector('upstream_error', (failure) => ({
  seen: `${upstreamOf(failure)} failed${codesOf(failure.error)}${quoteOf(failure.error)}`,
  next_action: failure.request_id
    ? `Try again; quote request ${failure.request_id} if you report it.`
    : undefined,
}));
