import { codesOf, failureDetector, quoteOf, upstreamOf } from '../failures.ts';

export const requestRejected = failureDetector('request_rejected', (failure) => ({
  seen: `${upstreamOf(failure)} rejected the request${codesOf(failure.error)}${quoteOf(failure.error)}`,
}));
