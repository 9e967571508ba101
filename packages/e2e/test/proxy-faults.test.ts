import { once } from 'node:events';
import http from 'node:http';
import { buffer, text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { MEBIBYTE } from '@blackbox/core/wire/limits';
import { frameHeader, repeatedBlocks, zstdBomb } from '@blackbox/core/wire/zstd.fixture';
import { describe, expect, test } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { residentMb } from '../bench/lib/resources.ts';
import { type Rig, TRANSPORTS } from './fixtures/rig.ts';
import {
  COMPLETED,
  CREATED,
  endedTurns,
  framed,
  recorderBefore,
  requestOf,
  startWire,
  USAGE,
} from './fixtures/wire.ts';

/** The head of a text frame of this size, with a mask of zeros where it is a client's. */
function frameHead(size: number, isMasked: boolean): Buffer {
  const head = Buffer.alloc(isMasked ? 14 : 10);
  head.set([0x81, isMasked ? 0xff : 0x7f]);
  head.writeBigUInt64BE(BigInt(size), 2);
  return head;
}

async function expectPeakBelow(rig: Rig, megabytes: number) {
  if (process.platform === 'linux')
    expect(residentMb(await rig.recorderPid(), 'peak')).toBeLessThan(megabytes);
}

describe.each(TRANSPORTS)('over %s', (transport) => {
  test('an upstream that stops in mid-event holds up no other turn, and loses nothing when it goes on', async () => {
    const { rig, exchange, turn } = await startWire(transport);
    const { client, upstream, send } = await exchange(requestOf());
    const event = framed(transport, { ...COMPLETED, padding: 'x'.repeat(70_000) });
    const write = (part: string) => (transport === 'sse' ? upstream : upstream.socket).write(part);
    send(CREATED);
    if (transport === 'websocket') upstream.socket.write(frameHead(event.length, false));
    write(event.slice(0, 30));

    await turn(requestOf(), [COMPLETED]);
    await expect.poll(rig.turns).toMatchObject([{ status: 'in_flight' }, { status: 'completed' }]);
    write(event.slice(30));
    upstream.end();
    await client.closed;

    expect(Buffer.concat(client.received).toString()).toBe(framed(transport, CREATED) + event);
    expect(await endedTurns(rig, 2)).toMatchObject([{ usage: USAGE }, { usage: USAGE }]);
  });

  test('a client that resets while it is behind frees the upstream', async () => {
    const { rig, exchange } = await startWire(transport);
    const { client, upstream, send } = await exchange(requestOf());
    const hold = () => client.socket.pause();
    hold().on('resume', hold);
    const delta = { type: 'response.output_text.delta', delta: 'x'.repeat(MEBIBYTE) };
    send(...Array(30).fill(delta));
    await expect.poll(() => rig.turns()[0]?.deltas).toBeGreaterThan(0);

    client.socket.resetAndDestroy();

    expect(await upstream.closed).toBe('ECONNRESET');
    expect(await endedTurns(rig)).toMatchObject([{ status: 'cancelled' }]);
  });

  test('an event past the size limit, or a request nested past its own, passes whole and is marked', async () => {
    const { rig, turn } = await startWire(transport);
    const item = JSON.stringify({ type: 'response.output_item.done', item: 'x'.repeat(33 * MEBIBYTE) });
    const deep = `{"input":${'['.repeat(MEBIBYTE)}${']'.repeat(MEBIBYTE)}}`;

    const { client } = await turn(requestOf(), [item]);
    const { upstream } = await turn(deep, [COMPLETED]);

    expect(Buffer.concat(client.received).length).toBe(framed(transport, item).length);
    expect(Buffer.concat(upstream.received).length).toBe(deep.length);
    expect(await endedTurns(rig, 2)).toMatchObject([
      { status: 'unknown', uninspected: 'reply' },
      { status: 'completed', uninspected: 'request', usage: USAGE },
    ]);
  });
});

describe.each(['client', 'upstream'])('where the %s resets in mid-request', (side) => {
  test('an upload is broken off at the other end too', async () => {
    const { rig, server, url } = await startWire('sse');
    const request = http.request(url, { method: 'POST', agent: false }).on('error', () => {});
    request.write('{"input":["');
    const [incoming] = await once(server, 'request');
    const [leaving, left] = side === 'client' ? [request, incoming] : [incoming, request];

    leaving.socket.resetAndDestroy();

    expect(await once(left, 'error')).toMatchObject([{ code: 'ECONNRESET' }]);
    expect(await endedTurns(rig)).toMatchObject([{ status: side === 'client' ? 'cancelled' : 'failed' }]);
  });

  test('a socket is broken off at the other end too, and half a message is never passed on', async () => {
    const { rig, exchange } = await startWire('websocket');
    const { client, upstream, send } = await exchange(requestOf());
    send(COMPLETED);
    await endedTurns(rig);
    await new Promise((sent) => client.socket.write(frameHead(70_000, true), sent));
    const [leaving, left] = side === 'client' ? [client, upstream] : [upstream, client];

    leaving.socket.resetAndDestroy();

    expect(await left.closed).toBe('ECONNRESET');
    expect(upstream.received).toHaveLength(1);
  });
});

test("a refused upgrade's body is passed on as far as it came, and never past 1 MiB", async () => {
  const server = http.createServer((request, response) => {
    response.writeHead(503);
    if (request.url?.endsWith('endless')) response.write(Buffer.alloc(8 * MEBIBYTE));
    else response.write('Half of', () => response.destroy());
  });
  const rig = await recorderBefore(server);
  const refusal = async (query: string) =>
    buffer((await once(new WebSocket(`${rig.proxyUrl}/v1/responses?${query}`), 'unexpected-response'))[1]);

  expect(String(await refusal('cut'))).toBe('Half of');
  expect((await refusal('endless')).length).toBe(MEBIBYTE);
});

test('bombs in requests and replies, all at once, pass whole and marked, in bounded memory', async () => {
  const gzipped = (start: string, piece: string, mebibytes: number) =>
    Buffer.concat([gzipSync(start), ...Array(mebibytes).fill(gzipSync(Buffer.alloc(MEBIBYTE, piece)))]);
  const bombs: [encoding: string, bytes: Buffer][] = [
    ['gzip', gzipped('data: ', 'x', 2048)],
    ['gzip', Buffer.concat([gzipped('{"input":[', '1,', 60), gzipSync('1]}')])],
    ['zstd', zstdBomb('x', 'data: ')],
    ['zstd', Buffer.concat([frameHeader(30), repeatedBlocks('x', 1, 10_000)])],
  ];
  const server = http.createServer(async (request, response) => {
    const body = await buffer(request);
    response.writeHead(200, { 'content-encoding': request.headers['content-encoding'] }).end(body);
  });
  const rig = await recorderBefore(server);

  const echoes = [...bombs, ...bombs, ...bombs].map(async ([encoding, bytes]) => {
    const headers = { 'content-encoding': encoding };
    const request = http.request(`${rig.proxyUrl}/v1/responses`, { method: 'POST', headers }).end(bytes);
    return bytes.equals(await buffer((await once(request, 'response'))[0]));
  });

  expect(await Promise.all(echoes)).not.toContain(false);
  for (const turn of await endedTurns(rig, echoes.length))
    expect(turn).toMatchObject({ status: 'unknown', uninspected: 'reply', request_bytes: null });
  await expectPeakBelow(rig, 1300);
});

describe('with 1.4 GB of large requests on their way at once', () => {
  const COUNT = 24;
  const [START, END] = ['{"model":"gpt-5.5","input":["', '"]}'];
  const FILLING = Buffer.alloc(60 * MEBIBYTE, 'x');
  const SIZE = START.length + FILLING.length + END.length;
  const writeMost = (to: NodeJS.WritableStream) =>
    new Promise((resolve) => {
      to.write(START);
      to.write(FILLING, resolve);
    });

  test('over HTTP all are forwarded, those with no room uninspected, and the room is given back', async () => {
    const server = http.createServer((request, response) => {
      let size = 0;
      request.on('data', (chunk) => {
        size += chunk.length;
      });
      request.on('end', () => response.end(`: ${size}\n${framed('sse', COMPLETED)}`));
    });
    const rig = await recorderBefore(server);
    async function upload(count: number) {
      const url = `${rig.proxyUrl}/v1/responses`;
      const requests = Array.from({ length: count }, () => http.request(url, { method: 'POST' }));
      await Promise.all(requests.map(writeMost));
      for (const request of requests)
        expect(await text((await once(request.end(END), 'response'))[0])).toContain(`: ${SIZE}\n`);
    }

    await upload(COUNT);
    const turns = await endedTurns(rig, COUNT);
    await expectPeakBelow(rig, 1300);
    await upload(4);

    expect(turns.map(({ usage }) => usage)).toMatchObject(Array(COUNT).fill(USAGE));
    expect(turns.filter(({ uninspected }) => uninspected === null).length).toBeOneOf([1, 2, 3, 4]);
    expect((await endedTurns(rig, COUNT + 4)).slice(COUNT)).toMatchObject(
      Array(4).fill({ uninspected: null }),
    );
  });

  test('sockets with no room are told to try again, one past the limit is refused, and usual turns go on', async () => {
    const server = http.createServer();
    new WebSocketServer({ server }).on('connection', (ws) =>
      ws.on('message', () => ws.send(JSON.stringify(COMPLETED))),
    );
    const rig = await recorderBefore(server);
    const closeCodes: number[] = [];
    async function connect() {
      const ws = new WebSocket(`${rig.proxyUrl}/v1/responses`).on('close', (code) => closeCodes.push(code));
      const [[{ socket }]] = await Promise.all([once(ws, 'upgrade'), once(ws, 'open')]);
      return { ws, socket };
    }
    const [usual, tooLarge, ...large] = await Promise.all(Array.from({ length: COUNT + 2 }, connect));

    tooLarge.socket.write(frameHead(257 * MEBIBYTE, true));
    await expect.poll(() => closeCodes).toEqual([1009]);
    for (const { socket } of large) socket.write(frameHead(SIZE, true));
    await Promise.all(large.map(({ socket }) => writeMost(socket)));
    usual.ws.send(requestOf());

    expect(await endedTurns(rig)).toMatchObject([{ status: 'completed', uninspected: null }]);
    await expect
      .poll(() => closeCodes.filter((code) => code === 1013).length)
      .toBeGreaterThanOrEqual(COUNT - 4);
    await expectPeakBelow(rig, 1300);
  });
});
