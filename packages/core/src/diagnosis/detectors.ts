import type { Detector } from './detector.ts';
import { accountingAnomaly } from './detectors/accounting-anomaly.ts';
import { authFailed } from './detectors/auth-failed.ts';
import { clientRejected } from './detectors/client-rejected.ts';
import { contextExceeded } from './detectors/context-exceeded.ts';
import { edgeChallenge } from './detectors/edge-challenge.ts';
import { modelFallback } from './detectors/model-fallback.ts';
import { observed } from './detectors/observed.ts';
import { providerOverloaded } from './detectors/provider-overloaded.ts';
import { rateLimited } from './detectors/rate-limited.ts';
import { requestRejected } from './detectors/request-rejected.ts';
import { requestTooLarge } from './detectors/request-too-large.ts';
import { responseIncomplete } from './detectors/response-incomplete.ts';
import { slowGeneration } from './detectors/slow-generation.ts';
import { streamCut } from './detectors/stream-cut.ts';
import { streamStalled } from './detectors/stream-stalled.ts';
import { tlsError } from './detectors/tls-error.ts';
import { transportFallback } from './detectors/transport-fallback.ts';
import { upstreamError } from './detectors/upstream-error.ts';
import { upstreamUnreachable } from './detectors/upstream-unreachable.ts';
import { usageLimit } from './detectors/usage-limit.ts';
import { wrongBaseUrl } from './detectors/wrong-base-url.ts';

/** Each key names the detector's part of the stored state. */
export const DETECTORS: Record<string, Detector<unknown>> = {
  observed,
  accounting_anomaly: accountingAnomaly,
  auth_failed: authFailed,
  client_rejected: clientRejected,
  context_exceeded: contextExceeded,
  edge_challenge: edgeChallenge,
  model_fallback: modelFallback,
  provider_overloaded: providerOverloaded,
  rate_limited: rateLimited,
  request_rejected: requestRejected,
  request_too_large: requestTooLarge,
  response_incomplete: responseIncomplete,
  slow_generation: slowGeneration,
  stream_cut: streamCut,
  tls_error: tlsError,
  transport_fallback: transportFallback,
  upstream_error: upstreamError,
  usage_limit: usageLimit,
  wrong_base_url: wrongBaseUrl,
  stream_stalled: streamStalled,
  upstream_unreachable: upstreamUnreachable,
};
