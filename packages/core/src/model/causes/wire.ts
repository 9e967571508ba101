import type { CauseEntries } from './entry.ts';

export const WIRE_CAUSES = {
  stream_stalled: {
    source: 'wire',
    meaning: 'A turn made no progress for a long time.',
    fix: 'Wait, or interrupt and resend; `--stall-timeout` cuts such turns so that Codex retries.',
  },
  stream_cut: {
    source: 'wire',
    meaning: 'A reply ended before its last event.',
    fix: 'Look for a VPN, proxy or gateway that ends long connections. Resend the prompt if Codex gave up.',
  },
  transport_fallback: {
    source: 'wire',
    meaning: 'WebSocket attempts failed before Codex fell back to HTTP.',
    fix: 'Let WebSocket upgrades through the gateway, or have it answer them with 426.',
  },
  wrong_base_url: {
    source: 'wire',
    meaning: 'Every model request was answered with 404.',
    fix: "Correct the provider's base URL in Codex's config.",
  },
  upstream_unreachable: {
    source: 'wire',
    meaning: 'The upstream refused the connection, or its name did not resolve.',
    fix: 'Check the network, the server and the base URL. Blackbox keeps trying meanwhile.',
  },
  tls_error: {
    source: 'wire',
    meaning: 'No trusted TLS connection could be made to the upstream.',
    fix: "Point CODEX_CA_CERTIFICATE at the certificate of your proxy or server, and check the URL's scheme.",
  },
  auth_failed: {
    source: 'wire',
    meaning: 'The upstream rejected the credentials.',
    fix: "Run `codex login`, or check the provider's API key.",
  },
  edge_challenge: {
    source: 'wire',
    meaning: 'Cloudflare answered with a browser challenge. Passing through the recorder may be why.',
    fix: 'Try once with BLACKBOX_DISABLE=1; if that works, the challenge is aimed at the recorder.',
  },
  usage_limit: {
    source: 'wire',
    meaning: "The plan's usage limit or the account's credit is used up.",
    fix: 'Wait for the reset, or add credit.',
  },
  rate_limited: {
    source: 'wire',
    meaning: 'The upstream asked for a pause between requests.',
    fix: 'Wait the stated time, and run fewer agents at once.',
  },
  provider_overloaded: {
    source: 'wire',
    meaning: 'The provider is overloaded. This is not your quota.',
    fix: 'Try again in a few minutes, or with another model.',
  },
  upstream_error: {
    source: 'wire',
    meaning: 'The upstream failed with an error of its own.',
    fix: 'Try again; quote the request id if you report it.',
  },
  request_rejected: {
    source: 'wire',
    meaning: 'The upstream refused the request as invalid.',
    fix: 'Change the model or setting that the error names.',
  },
  request_too_large: {
    source: 'wire',
    meaning: 'The request was larger than the upstream accepts.',
    fix: 'Compact or start a new session, with fewer or smaller images.',
  },
  context_exceeded: {
    source: 'wire',
    meaning: "The prompt did not fit the model's context window.",
    fix: 'Start a new session; for a local server, set `model_context_window` to its real size.',
  },
  response_incomplete: {
    source: 'wire',
    meaning: 'The upstream stopped the reply early.',
    fix: "Ask for a smaller step, or raise the server's output limit.",
  },
  client_rejected: {
    source: 'wire',
    meaning: 'The upstream completed a reply, yet Codex could not read it and asked again.',
    fix: 'Update the server or gateway, so that its events follow the Responses API.',
  },
  slow_generation: {
    source: 'wire',
    meaning: 'Output has become very slow, as when a local model spills out of GPU memory.',
    fix: 'Compact the session, or use a smaller model or context.',
  },
  model_fallback: {
    source: 'wire',
    meaning: 'Another model answered than the one asked for.',
    fix: 'Check the work from that point on, and your access to the model.',
  },
  accounting_anomaly: {
    source: 'wire',
    meaning: "The upstream's token counts contradict each other.",
    fix: "Treat this session's totals as approximate, and report it to the server's makers.",
  },
} satisfies CauseEntries;
