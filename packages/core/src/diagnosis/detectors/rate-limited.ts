import { codesOf, failureDetector, upstreamOf } from '../failures.ts';

export const rateLimited = failureDetector('rate_limited', (failure) => ({
  seen: `${upstreamOf(failure)} limited the rate of requests${codesOf(failure.error)}`,
  next_action: failure.error.retry_at === null ? 'Wait a minute, and run fewer agents at once.' : undefined,
}));
