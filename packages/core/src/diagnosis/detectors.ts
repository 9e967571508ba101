import type { Detector } from './detector.ts';
import { observed } from './detectors/observed.ts';
import { streamStalled } from './detectors/stream-stalled.ts';
import { upstreamUnreachable } from './detectors/upstream-unreachable.ts';

/** Each key names the detector's part of the stored state. */
export const DETECTORS: Record<string, Detector<unknown>> = {
  observed,
  stream_stalled: streamStalled,
  upstream_unreachable: upstreamUnreachable,
};
