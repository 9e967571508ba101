import { cutsStream, type Framing, type ReplyOptions, refuses, runs, says, stalls } from '../reply.ts';
import { type Scenario, type Step, story } from '../story.ts';
import { type Drill, HEALTHY } from './drill.ts';
import { DONE, LOOKS_AROUND } from './props.ts';

/** A command and then an answer, both sent in the same manner. */
function shortTask(manner: ReplyOptions = {}): Scenario {
  return story([runs(LOOKS_AROUND, manner), says('Fertig: größer, 完了 ✓', { deltas: 5, ...manner })]);
}

function interruptedBy(refusal: Step): Scenario {
  return story([runs(LOOKS_AROUND), refusal, DONE]);
}

function framingDrill(name: string, how: string, framing: Framing): Drill {
  const scenario = (): Scenario => shortTask({ framing });
  return { name, story: `The server sends its events ${how}.`, scenario, transports: ['sse'], ...HEALTHY };
}

/** What looks like trouble on the wire and is none. */
export const HEALTHY_WIRE_DRILLS: Drill[] = [
  {
    name: 'silent-thinking',
    story: 'The model thinks in silence, for less than the limit.',
    scenario: () => story([says('The task is done.', { thinkMs: 1500 })]),
    ...HEALTHY,
  },
  {
    name: 'prewarm-refused',
    story: "The server refuses Codex's prewarm, and serves the real request.",
    scenario: () => story([DONE], { prewarm: [refuses(400, { message: 'Unknown parameter: generate' })] }),
    transports: ['websocket'],
    ...HEALTHY,
  },
  {
    name: 'prewarm-cut',
    story: "The server drops the socket on Codex's prewarm, and serves the real request.",
    scenario: () => story([DONE], { prewarm: [cutsStream('reset')] }),
    transports: ['websocket'],
    ...HEALTHY,
  },
  {
    name: 'prewarm-unanswered',
    story: "The server never answers Codex's prewarm, and serves the real request.",
    scenario: () => story([DONE], { prewarm: [stalls('before_first_event')] }),
    transports: ['websocket'],
    // Codex waits this long for its prewarm: 15 seconds by default.
    codex: { provider: 'custom', tables: 'supports_websockets = true\nwebsocket_connect_timeout_ms = 1500' },
    ...HEALTHY,
  },
  {
    name: 'dropped-after-completed',
    story: 'The server leaves each reply open, and Codex drops the connection once it has the last event.',
    scenario: () => shortTask({ staysOpen: true }),
    ...HEALTHY,
  },
  {
    name: 'duplicate-terminal-event',
    story: 'The server sends `response.completed` twice.',
    scenario: () => shortTask({ repeatTerminalEvent: true }),
    ...HEALTHY,
  },
  {
    name: 'empty-final-output',
    story: "The items are streamed, and the last event lists none of them, as from ChatGPT's backend.",
    scenario: () => shortTask(),
    codex: { login: 'chatgpt' },
    ...HEALTHY,
  },
  framingDrill('sse-untyped', 'with no Content-Type', { noContentType: true }),
  framingDrill('sse-compressed', 'compressed', { gzip: true }),
  framingDrill('sse-bare', 'with CRLF, no event names and a final [DONE]', {
    crlf: true,
    dataOnly: true,
    doneMarker: true,
  }),
  framingDrill('sse-split', 'in pieces that end inside a character', { splitCharacters: true }),
  {
    name: 'socket-expired',
    story: 'The socket reaches its age limit in mid-task, and Codex opens another.',
    scenario: () => interruptedBy(refuses(400, { code: 'websocket_connection_limit_reached' })),
    transports: ['websocket'],
    ...HEALTHY,
  },
  {
    name: 'previous-response-forgotten',
    story: 'The server has forgotten the previous response, and Codex sends the whole conversation again.',
    scenario: () => interruptedBy(refuses(400, { code: 'previous_response_not_found' })),
    transports: ['websocket'],
    ...HEALTHY,
  },
  {
    name: 'http-only-server',
    story: 'The server answers the WebSocket upgrade with 426, and Codex uses HTTP at once.',
    scenario: () => shortTask(),
    transports: ['sse'],
    simulator: { websocket: 426 },
    ...HEALTHY,
  },
  {
    name: 'priority-as-default',
    story: 'Under a ChatGPT login, a request for the priority tier is answered as `default`.',
    scenario: () => shortTask({ serviceTier: 'default' }),
    codex: { login: 'chatgpt', settings: 'service_tier = "priority"' },
    ...HEALTHY,
  },
  {
    name: 'model-goes-on',
    story: 'The model says a few words and asks to go on, so Codex sends a request with nothing new in it.',
    scenario: () => story([says('Let me think about that.', { endTurn: false }), DONE]),
    ...HEALTHY,
  },
  {
    name: 'dated-snapshot',
    story: 'A dated snapshot of the model that was asked for answers.',
    scenario: () =>
      story([({ body }) => says('The task is done.', { servedModel: `${body.model}-2026-11-05` })]),
    ...HEALTHY,
  },
  {
    name: 'local-alias',
    story: "A local server answers with the model's file path in place of its name.",
    scenario: () => shortTask({ servedModel: '/models/qwen3-coder-Q4_K_M.gguf' }),
    transports: ['sse'],
    codex: { provider: 'custom' },
    codexFlags: ['--model', 'qwen3-coder'],
    ...HEALTHY,
  },
];
