import { once } from 'node:events';
import http from 'node:http';
import { PassThrough } from 'node:stream';
import { describe, expect, test } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { TRANSPORTS } from './fixtures/rig.ts';
import {
  COMPLETED,
  CREATED,
  type End,
  endedTurns,
  endToEnd,
  framed,
  requestOf,
  startWire,
  USAGE,
} from './fixtures/wire.ts';

const MEGABYTE = 1024 * 1024;
const textAt = (end: End) => Buffer.concat(end.received).toString();

/** Writes until the socket has taken nothing for a while, or has taken 200 MB. Answers with the megabytes written. */
async function fill(write: () => void, writable: NodeJS.WritableStream): Promise<number> {
  for (let written = 1; written < 200; written += 1) {
    write();
    const drained = await once(writable, 'drain', { signal: AbortSignal.timeout(700) }).catch(() => null);
    if (!drained) return written;
  }
  return 200;
}

describe.each(TRANSPORTS)('over %s', (transport) => {
  const frames = (...events: (object | string)[]) => events.map((event) => framed(transport, event)).join('');

  test('payloads and end-to-end headers arrive unchanged both ways, known or not', async () => {
    const { rig, turn } = await startWire(transport);
    const body = '{"type":"response.create",  "model":"gpt-5.5", "n":1.0, "input":["\\u00e9 é"], "new":{}}';
    const headers = {
      authorization: 'Bearer sk-1',
      cookie: 'a=1; b=2',
      'x-codex-turn-state': 's',
      'x-new': '',
    };
    const replyHeaders = {
      'set-cookie': ['a=1; Domain=x.test', 'b=2'],
      'x-codex-turn-state': 't',
      'x-new': 'y',
    };
    const events = [CREATED, '{ "type" : "response.new_thing", "n": 1.0, "text": "😀" }', COMPLETED];

    const { client, upstream } = await turn(body, events, headers, replyHeaders);

    expect(textAt(upstream)).toBe(body);
    expect(endToEnd(upstream.headers)).toEqual(headers);
    expect(textAt(client)).toBe(frames(...events));
    expect(endToEnd(client.headers)).toEqual(replyHeaders);
    expect(await client.closed).toBe('end');
    expect(await endedTurns(rig)).toMatchObject([
      { transport, status: 'completed', usage: USAGE, uninspected: null },
    ]);
  });

  test('each event is passed on as it comes, and the turn is on disk before the first', async () => {
    const { rig, exchange } = await startWire(transport);

    const { client, send } = await exchange(requestOf());

    await expect
      .poll(rig.turns)
      .toMatchObject([{ status: 'in_flight', requested_model: 'gpt-5.5', usage: null }]);
    send(CREATED);
    await expect.poll(() => textAt(client)).toBe(frames(CREATED));
    await expect.poll(rig.turns).toMatchObject([{ status: 'in_flight', response_id: 'resp_1' }]);
  });

  test('a request of 25 MB arrives whole, and is read', async () => {
    const { rig, turn } = await startWire(transport);
    const image = `data:image/png;base64,${'A'.repeat(25 * MEGABYTE)}`;
    const body = requestOf({ input: [{ role: 'user', content: [{ image_url: image }] }] });

    const { upstream } = await turn(body, [COMPLETED]);

    expect(textAt(upstream) === body).toBe(true);
    expect(await endedTurns(rig)).toMatchObject([
      { requested_model: 'gpt-5.5', request_bytes: body.length, image_bytes: image.length + 2, usage: USAGE },
    ]);
  });

  test('a request past the size limit arrives whole, and is marked', async () => {
    const { rig, turn } = await startWire(transport);
    const body = requestOf({ input: ['x'.repeat(65 * MEGABYTE)] });

    const { upstream } = await turn(body, [COMPLETED]);

    expect(textAt(upstream) === body).toBe(true);
    expect(await endedTurns(rig)).toMatchObject([{ uninspected: 'request', usage: USAGE }]);
  });

  test('a request and a reply that cannot be parsed pass whole, as a turn with unknown usage', async () => {
    const { rig, turn } = await startWire(transport);
    const garbage = Buffer.from([0x7b, 0xff, 0x00, 0xfe, 0x22]);

    const { client, upstream } = await turn(garbage, ['{"type":"response.completed","respo', 'no JSON']);

    expect(Buffer.concat(upstream.received)).toEqual(garbage);
    expect(textAt(client)).toBe(frames('{"type":"response.completed","respo', 'no JSON'));
    expect(await endedTurns(rig)).toMatchObject([
      { status: 'unknown', usage: null, cost_usd: null, uninspected: 'reply' },
    ]);
    expect((await rig.json('status')).totals).toMatchObject({ turns: 1, turns_without_usage: 1 });
  });

  test('a completed reply with an unreadable event keeps its usage, and is marked', async () => {
    const { rig, turn } = await startWire(transport);

    await turn(requestOf(), ['{"type":"response.output_item.done","item":', COMPLETED]);

    expect(await endedTurns(rig)).toMatchObject([
      { status: 'completed', usage: USAGE, uninspected: 'reply' },
    ]);
  });

  test('a client that leaves cancels the request upstream', async () => {
    const { rig, exchange } = await startWire(transport);
    const { client, upstream, send } = await exchange(requestOf());
    send(CREATED);
    await expect.poll(() => client.received).not.toEqual([]);

    client.socket.destroy();

    expect(await upstream.closed).toBe('ECONNRESET');
    expect(await endedTurns(rig)).toMatchObject([{ status: 'cancelled', usage: null, error: null }]);
  });

  test('a reset reaches the client as a reset, after the events before it', async () => {
    const { rig, exchange } = await startWire(transport);
    const { client, upstream, send } = await exchange(requestOf());
    const broken = once(client.socket, 'error');
    send(CREATED);
    await expect.poll(() => textAt(client)).toBe(frames(CREATED));

    upstream.socket.resetAndDestroy();

    expect(await broken).toMatchObject([{ code: 'ECONNRESET' }]);
    const evidence = { how: 'reset', last_event: 'response.created' };
    expect(await endedTurns(rig)).toMatchObject([
      { status: 'failed', error: { cause: 'stream_cut', evidence } },
    ]);
  });

  test('an early but orderly end stays orderly, and is a failed turn', async () => {
    const { rig, turn } = await startWire(transport);

    const { client } = await turn(requestOf(), [CREATED]);

    expect(await client.closed).toBe('end');
    expect(await endedTurns(rig)).toMatchObject([{ status: 'failed', error: { cause: 'stream_cut' } }]);
  });

  test('a client that stops reading holds the upstream back, and then gets everything', async () => {
    const { rig, exchange } = await startWire(transport);
    const { client, upstream, send } = await exchange(requestOf());
    const delta = JSON.stringify({ type: 'response.output_text.delta', delta: 'x'.repeat(MEGABYTE) });
    const hold = () => client.socket.pause();
    hold().on('resume', hold);

    const written = await fill(() => send(delta), upstream.socket);
    client.socket.off('resume', hold).resume();
    send(COMPLETED);
    upstream.end();
    await client.closed;

    expect(written).toBeLessThan(100);
    expect(textAt(client).length).toBe(written * frames(delta).length + frames(COMPLETED).length);
    expect(await endedTurns(rig)).toMatchObject([{ status: 'completed', deltas: written }]);
  });

  test('an upstream that stops reading holds the client back, and then gets everything', async () => {
    const { server, url } = await startWire(transport);
    const piece = `{"type":"input.append","text":"${'x'.repeat(MEGABYTE)}"}`;
    const { write, writable, reader } = await (transport === 'sse' ? upload : talk)(server, url);
    let size = 0;

    const written = await fill(() => write(piece), writable);
    reader.on(transport === 'sse' ? 'data' : 'message', (bytes: Buffer) => {
      size += bytes.length;
    });
    reader.resume();

    expect(written).toBeLessThan(100);
    await expect.poll(() => size).toBe(written * piece.length);
  });
});

async function upload(server: http.Server, url: string) {
  const request = http.request(url, { method: 'POST', agent: false }).on('error', () => {});
  const reader = new PassThrough();
  server.once('request', (incoming) => incoming.on('error', () => {}).pipe(reader));
  return { write: (text: string) => request.write(text), writable: request, reader };
}

async function talk(server: http.Server, url: string) {
  const client = new WebSocket(url).on('error', () => {});
  const [[reader], [reply]] = await Promise.all([
    once(new WebSocketServer({ server }), 'connection'),
    once(client, 'upgrade'),
    once(client, 'open'),
  ]);
  reader.pause();
  return { write: (text: string) => client.send(text), writable: reply.socket, reader };
}
