import { failureDetector, upstreamOf } from '../failures.ts';

export const edgeChallenge = failureDetector('edge_challenge', (failure) => ({
  seen: `${upstreamOf(failure)} answered with a Cloudflare browser challenge, and the recorder may be why`,
}));
