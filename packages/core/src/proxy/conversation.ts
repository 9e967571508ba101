import type { IncomingHttpHeaders } from 'node:http';
import type { Socket } from 'node:net';
import type { WebSocket } from 'ws';
import { leadingType } from '../wire/reply.ts';
import { guardRefusal, refusalFrame, reset } from './answers.ts';
import { Holding } from './holding.ts';
import type { Exchange, TurnObserver, Witness } from './witness.ts';

interface Leg {
  ws: WebSocket;
  socket: Socket;
}

const NO_CLOSE_FRAME = 1006;
const NO_CLOSE_CODE = 1005;
const TRY_AGAIN_LATER = 1013;

/** Joins the two legs of a socket, message by message, so that a request can be refused. One turn is open at a time. */
export function converse(
  { client, upstream }: { client: Leg; upstream: Leg },
  exchange: Exchange,
  handshake: IncomingHttpHeaders,
  witness: Witness | null,
): void {
  const toUpstream = sender(client, upstream);
  const toClient = sender(upstream, client);
  let turn: TurnObserver | null = null;
  // What came while no turn was open is news for the next one. The handshake's model holds for them all.
  let unheard: { headers?: IncomingHttpHeaders; quota?: Buffer } = { headers: handshake };

  function cut(): void {
    client.ws.terminate();
    upstream.ws.terminate();
  }

  client.ws.on('message', (message: Buffer, binary) => {
    const isRequest = (leadingType(message) ?? 'response.create') === 'response.create';
    const admitted = isRequest && witness ? witness.admit(exchange, message, cut) : null;
    if (typeof admitted === 'string') return client.ws.send(refusalFrame(guardRefusal(admitted)));

    toUpstream(message, binary);
    if (!admitted) return;
    turn?.onClosed({ by: 'client' });
    turn = admitted;
    turn.onRequest([message]);
    turn.onHeaders(null, unheard.headers ?? { 'openai-model': handshake['openai-model'] });
    if (unheard.quota) turn.onMessage(unheard.quota);
    unheard = {};
  });

  upstream.ws.on('message', (message: Buffer, binary) => {
    toClient(message, binary);
    if (turn) turn = turn.onMessage(message) ? turn : null;
    else if (leadingType(message) === 'codex.rate_limits') unheard.quota = message;
  });

  client.ws.on('close', (code, reason) => {
    turn?.onClosed({ by: 'client' });
    if (code === NO_CLOSE_FRAME) upstream.ws.terminate();
    else close(upstream, code, reason);
  });
  upstream.ws.on('close', (code, reason) => {
    const isReset = code === NO_CLOSE_FRAME;
    turn?.onClosed(
      isReset ? { by: 'upstream', how: 'reset' } : { by: 'upstream', how: 'close', closeCode: code },
    );
    if (isReset) reset(client.socket);
    else close(client, code, reason);
  });

  for (const [from, to] of [
    [client, upstream],
    [upstream, client],
  ] as const) {
    limitHolding(from);
    from.ws.on('ping', (data) => to.ws.ping(data));
    from.ws.on('pong', (data) => to.ws.pong(data));
    // Every error is followed by `close`.
    from.ws.on('error', () => {});
  }
}

/** The library gathers a message whole, and knows only of a limit on each. */
function limitHolding({ ws, socket }: Leg): void {
  const holding = new Holding();
  const release = (): void => holding.release();
  ws.on('message', release).on('close', release);

  socket.prependListener('data', (bytes: Buffer) => {
    if (holding.add(bytes.length)) return;
    ws.close(TRY_AGAIN_LATER, 'Blackbox holds too many large messages at once.');
    // The answer to that would come behind the rest of the message, which is now read and dropped.
    socket.removeAllListeners('data').resume().end();
  });
}

/** The messages of one read go out in one write, and a full leg pauses the other. */
function sender(from: Leg, to: Leg): (message: Buffer, binary: boolean) => void {
  const uncork = (): void => {
    to.socket.uncork();
    if (to.socket.writableNeedDrain && to.socket.writableLength > 0) from.ws.pause();
  };
  to.socket.on('drain', () => from.ws.resume());

  return (message, binary) => {
    if (to.socket.writableCorked === 0) {
      to.socket.cork();
      process.nextTick(uncork);
    }
    to.ws.send(message, { binary });
  };
}

function close({ ws }: Leg, code: number, reason: Buffer): void {
  // A paused socket would never read the answer to its close frame.
  ws.resume();
  if (code === NO_CLOSE_CODE) ws.close();
  else ws.close(code, reason);
}
