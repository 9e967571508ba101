import type { Cause } from '@blackbox/core/model/causes';
import {
  cutsStream,
  fails,
  refuses,
  replies,
  runs,
  type StallPoint,
  says,
  stalls,
  stopsShort,
  type Toolset,
} from '../reply.ts';
import { story } from '../story.ts';
import type { Drill } from './drill.ts';
import { DONE, LOOKS_AROUND } from './props.ts';

type Outcome = Pick<Drill, 'expected' | 'exitCode' | 'state'>;

/** A provider that Codex gives up on after one retry, where its usual ladder takes 7 to 26 seconds. */
const IMPATIENT: Pick<Drill, 'codex'> = {
  codex: {
    provider: 'custom',
    tables: 'supports_websockets = true\nstream_max_retries = 1\nrequest_max_retries = 0',
  },
};

/** The run went on, and the finding is history. */
function cured(cause: Cause): Outcome {
  return { expected: { cause, severity: 'careful', active: false }, exitCode: 0, state: 'ended' };
}

/** The run finished with the condition still in force. */
function lasting(cause: Cause): Outcome {
  return { expected: { cause, severity: 'careful', active: true }, exitCode: 0, state: 'ended' };
}

function fatal(cause: Cause, severity: 'stop' | 'cooldown' = 'stop'): Outcome {
  return { expected: { cause, severity, active: true }, exitCode: 1, state: severity };
}

function stallDrill(name: string, at: StallPoint, what: string): Drill {
  return {
    name,
    story: what,
    scenario: () => story([stalls(at), DONE]),
    // On a socket there are no headers to wait for.
    transports: at === 'before_headers' ? ['sse'] : undefined,
    runFlags: ['--stall-timeout', '2s'],
    ...cured('stream_stalled'),
  };
}

/** A drill for each cause on the wire but `tls_error`, which needs a certificate. */
export const WIRE_DRILLS: Drill[] = [
  stallDrill(
    'stream-stalled',
    'keepalives_only',
    'The model sends nothing but keepalives, which Codex alone would wait on forever.',
  ),
  stallDrill(
    'stalled-before-headers',
    'before_headers',
    'The server takes the request, and sends no headers.',
  ),
  stallDrill('stalled-before-reply', 'before_first_event', 'The server sends its headers, and then nothing.'),
  stallDrill('stalled-mid-stream', 'mid_stream', 'The reply begins, and then falls silent.'),
  {
    name: 'stream-cut',
    story: 'A gateway resets the connection in the middle of a reply, and the retry gets through.',
    scenario: () => story([cutsStream('reset'), DONE]),
    ...cured('stream_cut'),
  },
  {
    name: 'stream-always-cut',
    story: 'A gateway ends every reply before its last event, until Codex gives up.',
    scenario: () => story([cutsStream('end')]),
    ...IMPATIENT,
    ...fatal('stream_cut'),
  },
  {
    name: 'transport-fallback',
    story: 'A gateway answers WebSocket upgrades with 404, and Codex loses time before it tries HTTP.',
    scenario: () => story([DONE]),
    transports: ['websocket'],
    simulator: { websocket: 404 },
    ...IMPATIENT,
    ...cured('transport_fallback'),
  },
  {
    name: 'wrong-base-url',
    story: 'The base URL ends in /v1, and the server has no such path.',
    scenario: () => story([DONE]),
    transports: ['websocket'],
    simulator: { basePath: '' },
    ...IMPATIENT,
    ...fatal('wrong_base_url'),
  },
  {
    name: 'wrong-base-url-http',
    story: 'The same mistake, with a provider that has no WebSocket.',
    scenario: () => story([DONE]),
    transports: ['sse'],
    simulator: { basePath: '' },
    codex: { provider: 'custom', tables: 'stream_max_retries = 1' },
    ...fatal('wrong_base_url'),
  },
  {
    name: 'upstream-unreachable',
    story: 'The outbound proxy will not connect to the provider, and Codex alone would retry forever.',
    scenario: () => story([DONE]),
    transports: ['websocket'],
    // The simulator is that proxy, so the name is never looked up.
    codexFlags: ['-c', 'openai_base_url="https://models.invalid/v1"'],
    runFlags: ['--outage-timeout', '1s'],
    ...fatal('upstream_unreachable'),
    exitCode: 124,
  },
  {
    name: 'upstream-unreachable-http',
    story: 'The same outage, with a provider that has no WebSocket.',
    scenario: () => story([DONE]),
    transports: ['sse'],
    codex: { provider: 'custom' },
    codexFlags: ['-c', 'model_providers.local.base_url="https://models.invalid/v1"'],
    runFlags: ['--outage-timeout', '1s'],
    ...fatal('upstream_unreachable'),
    exitCode: 124,
  },
  {
    name: 'auth-failed',
    story: 'The API key has been revoked.',
    scenario: () =>
      story([refuses(401, { code: 'invalid_api_key', message: 'Incorrect API key provided.' })]),
    ...IMPATIENT,
    ...fatal('auth_failed'),
  },
  {
    name: 'edge-challenge',
    story: 'Cloudflare wants a browser, with a 403 that looks like a failed login.',
    scenario: () => story([refuses(403, {}, { headers: { 'cf-mitigated': 'challenge' } })]),
    ...IMPATIENT,
    ...fatal('edge_challenge'),
  },
  {
    name: 'usage-limit',
    story: "The plan's limit is reached in mid-task, and resets in two hours.",
    scenario: () => {
      const resets_at = Math.round(Date.now() / 1000) + 2 * 3600;
      const error = { type: 'usage_limit_reached', message: 'The usage limit has been reached', resets_at };
      return story([runs(LOOKS_AROUND), refuses(429, error)]);
    },
    codex: { login: 'chatgpt' },
    ...fatal('usage_limit', 'cooldown'),
  },
  {
    name: 'rate-limited',
    story: 'The provider asks for a short pause, and Codex takes it.',
    scenario: () =>
      story([fails('rate_limit_exceeded', 'Rate limit reached. Please try again in 300ms.'), DONE]),
    ...cured('rate_limited'),
  },
  {
    name: 'provider-overloaded',
    story: 'Inside a reply that began well, the provider says that it is overloaded, and holds the line.',
    scenario: () =>
      story([fails('server_is_overloaded', 'Our servers are currently overloaded.', { staysOpen: true })]),
    ...fatal('provider_overloaded'),
  },
  {
    name: 'upstream-error',
    story: 'The provider answers 500 once, and then recovers.',
    scenario: () => {
      const error = { code: 'server_error', message: 'The server had an error.' };
      return story([refuses(500, error, { headers: { 'x-request-id': 'req_7f3a' } }), DONE]);
    },
    ...cured('upstream_error'),
  },
  {
    name: 'request-rejected',
    story: 'The server does not support a setting that Codex sends.',
    scenario: () =>
      story([
        refuses(400, { code: 'unsupported_parameter', message: 'Unsupported parameter: reasoning.summary' }),
      ]),
    ...fatal('request_rejected'),
  },
  {
    name: 'request-too-large',
    story: 'A gateway refuses the request for its size: 413 over HTTP, close code 1009 on a socket.',
    scenario: () =>
      story([
        ({ transport }) =>
          transport === 'sse'
            ? refuses(413, { message: 'Payload too large' })
            : replies([], { ending: { type: 'cut', how: 'end', closeCode: 1009 } }),
      ]),
    ...IMPATIENT,
    ...fatal('request_too_large'),
  },
  {
    name: 'context-exceeded',
    story: "The prompt does not fit the model's context window.",
    scenario: () => story([fails('context_length_exceeded', 'Your input exceeds the context window.')]),
    ...fatal('context_exceeded'),
  },
  {
    name: 'small-local-context',
    story: 'llama.cpp was started with a context too small for even the first prompt.',
    scenario: () =>
      story([
        refuses(400, { code: 400, type: 'exceed_context_size_error', n_ctx: 4096, n_prompt_tokens: 9001 }),
      ]),
    transports: ['sse'],
    ...fatal('context_exceeded'),
  },
  {
    name: 'response-incomplete',
    story: "The reply runs into the server's output limit.",
    scenario: () => story([stopsShort('max_output_tokens')]),
    ...fatal('response_incomplete'),
  },
  {
    name: 'client-rejected',
    story: 'The server completes every reply, but with usage that Codex cannot read, so Codex asks again.',
    scenario: () => {
      const rawUsage = {
        input_tokens: 9001,
        input_tokens_details: {},
        output_tokens: 83,
        total_tokens: 9084,
      };
      return story([says('The task is done.', { rawUsage })]);
    },
    ...IMPATIENT,
    ...fatal('client_rejected'),
  },
  {
    name: 'client-rejected-once',
    story:
      'One reply has a flaw that Blackbox has no name for, and only the repeat shows that Codex rejected it.',
    scenario: () => {
      const input_tokens_details = { cached_tokens: 0, cache_write_tokens: 'none' };
      const rawUsage = { input_tokens: 9001, input_tokens_details, output_tokens: 83, total_tokens: 9084 };
      return story([says('The task is done.', { rawUsage }), DONE]);
    },
    ...cured('client_rejected'),
  },
  {
    name: 'slow-generation',
    story: 'A local model spills out of GPU memory, and its output slows to a crawl.',
    scenario: () => {
      const thinksAloud = says('I will look at the repository first.');
      const items = (toolset: Toolset) => [
        ...thinksAloud.items(toolset),
        ...runs(LOOKS_AROUND).items(toolset),
      ];
      return story([
        replies([], { items, deltas: 500, deltaPauseMs: 3, tokens: { input: 9001, output: 500 } }),
        says('The task is done.', { deltas: 20, deltaPauseMs: 250, tokens: { input: 9600, output: 20 } }),
      ]);
    },
    ...lasting('slow_generation'),
  },
  {
    name: 'model-fallback',
    story: 'In mid-task, a smaller model starts to answer in place of the one asked for.',
    scenario: () =>
      story([
        runs(LOOKS_AROUND),
        ({ body }) => says('The task is done.', { servedModel: `${body.model}-mini` }),
      ]),
    ...lasting('model_fallback'),
  },
  {
    name: 'model-fallback-by-header',
    story: 'The reply names the model that was asked for, and a header admits to another.',
    scenario: () => story([says('The task is done.', { headers: { 'openai-model': 'gpt-5.2' } })]),
    ...lasting('model_fallback'),
  },
  {
    name: 'accounting-anomaly',
    story: 'The server reports more cached tokens than there were in the prompt.',
    scenario: () =>
      story([says('The task is done.', { tokens: { input: 9001, cached: 12_000, output: 83 } })]),
    ...lasting('accounting_anomaly'),
  },
];
