import { codesOf, failureDetector, upstreamOf } from '../failures.ts';

export const responseIncomplete = failureDetector('response_incomplete', (failure) => ({
  seen: `${upstreamOf(failure)} stopped the reply early${codesOf(failure.error)}`,
  next_action:
    failure.error.code === 'content_filter'
      ? "Reword the request: the provider's filter stopped the reply."
      : undefined,
}));
