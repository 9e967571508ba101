import type { Detector } from './detector.ts';
import { accountingAnomaly } from './detectors/accounting-anomaly.ts';
import { actionRules } from './detectors/action-rules.ts';
import { authFailed } from './detectors/auth-failed.ts';
import { cacheMiss } from './detectors/cache-miss.ts';
import { clientRejected } from './detectors/client-rejected.ts';
import { compactionLoop } from './detectors/compaction-loop.ts';
import { contextExceeded } from './detectors/context-exceeded.ts';
import { contextHigh } from './detectors/context-high.ts';
import { edgeChallenge } from './detectors/edge-challenge.ts';
import { modelFallback } from './detectors/model-fallback.ts';
import { observed } from './detectors/observed.ts';
import { pollingDrain } from './detectors/polling-drain.ts';
import { providerOverloaded } from './detectors/provider-overloaded.ts';
import { quotaLow } from './detectors/quota-low.ts';
import { rateLimited } from './detectors/rate-limited.ts';
import { replyLoop } from './detectors/reply-loop.ts';
import { requestRejected } from './detectors/request-rejected.ts';
import { requestTooLarge } from './detectors/request-too-large.ts';
import { responseIncomplete } from './detectors/response-incomplete.ts';
import { slowGeneration } from './detectors/slow-generation.ts';
import { streamCut } from './detectors/stream-cut.ts';
import { streamStalled } from './detectors/stream-stalled.ts';
import { subagentFanout } from './detectors/subagent-fanout.ts';
import { tlsError } from './detectors/tls-error.ts';
import { toolLoop } from './detectors/tool-loop.ts';
import { toolWaiting } from './detectors/tool-waiting.ts';
import { transportFallback } from './detectors/transport-fallback.ts';
import { upstreamError } from './detectors/upstream-error.ts';
import { upstreamUnreachable } from './detectors/upstream-unreachable.ts';
import { usageLimit } from './detectors/usage-limit.ts';
import { wrongBaseUrl } from './detectors/wrong-base-url.ts';

/** Each key names the detector's part of the stored state. */
export const DETECTORS: Record<string, Detector<unknown>> = {
  context_high: contextHigh,
  cache_miss: cacheMiss,
  polling_drain: pollingDrain,
  tool_loop: toolLoop,
  reply_loop: replyLoop,
  compaction_loop: compactionLoop,
  subagent_fanout: subagentFanout,
  tool_waiting: toolWaiting,
  quota_low: quotaLow,
  action_rules: actionRules,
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
