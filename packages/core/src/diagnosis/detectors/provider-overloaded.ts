import { codesOf, failureDetector, upstreamOf } from '../failures.ts';

export const providerOverloaded = failureDetector('provider_overloaded', (failure) => ({
  seen: `${upstreamOf(failure)} was overloaded${codesOf(failure.error)}, which is not your quota`,
}));
