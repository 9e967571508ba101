import { formatBytes, formatPercent } from '../../model/format.ts';
import { failureDetector, upstreamOf } from '../failures.ts';

export const requestTooLarge = failureDetector('request_too_large', (failure) => {
  const { request_bytes, image_bytes } = failure;
  if (!request_bytes) return { seen: `${upstreamOf(failure)} refused a request as too large` };

  const images =
    image_bytes > 0 ? `${formatPercent(image_bytes / request_bytes)} of it images` : 'with no images';
  return {
    seen: `${upstreamOf(failure)} refused a request of ${formatBytes(request_bytes)}, ${images}, as too large`,
    next_action:
      image_bytes > 0 ? undefined : "Compact or start a new session, or raise the gateway's size limit.",
    evidence: { request_bytes, image_bytes },
  };
});
