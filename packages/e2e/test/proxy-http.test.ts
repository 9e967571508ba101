import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { brotliCompressSync, gzipSync } from 'node:zlib';
import { Zstd } from '@hpcc-js/wasm-zstd';
import { expect, test } from 'vitest';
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

const zstd = await Zstd.load();
const STREAM = framed('sse', CREATED) + framed('sse', COMPLETED);
const ENCODINGS = {
  gzip: gzipSync,
  br: brotliCompressSync,
  zstd: (bytes: Buffer) => Buffer.from(zstd.compress(bytes)),
};

test('a zstd request is forwarded as it came, and read; a damaged one is forwarded too', async () => {
  const { rig, turn } = await startWire('sse');
  const plain = Buffer.from(requestOf({ input: ['word '.repeat(100_000)] }));
  const whole = ENCODINGS.zstd(plain);

  for (const body of [whole, whole.subarray(0, -5)]) {
    const { upstream } = await turn(body, [COMPLETED], { 'content-encoding': 'zstd' });
    expect(upstream.received).toEqual([body]);
    expect(upstream.headers).toMatchObject({
      'content-encoding': 'zstd',
      'content-length': `${body.length}`,
    });
  }

  expect(await endedTurns(rig, 2)).toMatchObject([
    { requested_model: 'gpt-5.5', request_bytes: plain.length, uninspected: null },
    { requested_model: null, uninspected: 'request' },
  ]);
});

test("a thread's zstd requests are each read whole, whether they add to the last or change it", async () => {
  const { rig, turn } = await startWire('sse');
  const history = Array.from({ length: 30 }, (_, index) => ({ role: 'assistant', content: `said ${index}` }));
  const inputs = [history.slice(0, 20), history, history.with(2, { role: 'assistant', content: 'SAID 2' })];
  const bodies = inputs.map((input) => Buffer.from(requestOf({ input })));

  for (const body of bodies) await turn(ENCODINGS.zstd(body), [COMPLETED], { 'content-encoding': 'zstd' });

  expect(await endedTurns(rig, 3)).toMatchObject([
    { request_bytes: bodies[0].length },
    { request_bytes: bodies[1].length, prefix: 'intact' },
    { request_bytes: bodies[2].length, prefix: 'input[2]' },
  ]);
});

test.each(Object.entries(ENCODINGS))(
  'a %s reply stays compressed, and is read',
  async (encoding, compress) => {
    const { rig, exchange } = await startWire('sse');
    const whole = compress(Buffer.from(STREAM));

    for (const bytes of [whole, Buffer.from('This is not compressed at all, whatever the header says.')]) {
      const { client, upstream } = await exchange(requestOf(), {}, { 'content-encoding': encoding });
      upstream.write(bytes);
      upstream.end();
      await client.closed;
      expect(Buffer.concat(client.received)).toEqual(bytes);
      expect(client.headers['content-encoding']).toBe(encoding);
    }

    expect(await endedTurns(rig, 2)).toMatchObject([
      { status: 'completed', usage: USAGE },
      { status: 'unknown', usage: null, uninspected: 'reply' },
    ]);
  },
);

test('a stream with no Content-Type, CRLF, comments and [DONE] is read, one byte at a time', async () => {
  const { rig, exchange } = await startWire('sse');
  const created = JSON.stringify({ ...CREATED, response: { model: 'modèle-😀' } });
  const lines = [
    ': hello',
    '',
    'event: response.created',
    `data: ${created}`,
    '',
    `data:${JSON.stringify(COMPLETED)}`,
    '',
    'data: [DONE]',
    '',
    '',
  ];
  const bytes = Buffer.from(lines.join('\r\n'));
  const { client, upstream } = await exchange(requestOf());

  for (const byte of bytes) {
    upstream.write(Buffer.of(byte));
    await once(client.socket, 'data');
  }

  expect(Buffer.concat(client.received)).toEqual(bytes);
  expect(client.headers['content-type']).toBeUndefined();
  expect(await endedTurns(rig)).toMatchObject([
    { served_model: 'modèle-😀', usage: USAGE, uninspected: null },
  ]);
});

test('other paths, methods and statuses pass untouched, and are no turns', async () => {
  const server = http.createServer(async (request, response) => {
    response.writeHead(418, 'Short And Stout').end(`${request.method} ${request.url} ${await text(request)}`);
  });
  const rig = await recorderBefore(server);

  for (const [method, path, body] of [
    ['GET', '/v1/models?client_version=1&next=https://a.test//b%20c'],
    ['PUT', '/v1/new/a%2Fb/', 'é'],
    ['DELETE', '/v1/responses/resp_1', 'why'],
    ['GET', '/v1/responses'],
  ]) {
    const reply = await fetch(rig.proxyUrl + path, { method, body });
    expect([reply.status, reply.statusText]).toEqual([418, 'Short And Stout']);
    expect(await reply.text()).toBe(`${method} ${path} ${body ?? ''}`);
  }
  await fetch(`${rig.proxyUrl}/v1/responses`, { method: 'POST', body: requestOf() });

  expect(await endedTurns(rig)).toMatchObject([{ error: { http_status: 418 } }]);
});

test('a client that leaves before the headers cancels the request upstream', async () => {
  const { rig, server, url } = await startWire('sse');
  const request = http.request(url, { method: 'POST' }).on('error', () => {});
  request.end(requestOf());
  const [, response] = await once(server, 'request');

  request.destroy();

  await once(response, 'close');
  expect(await endedTurns(rig)).toMatchObject([{ status: 'cancelled', stage: 'before_headers' }]);
});

test('a reset before the headers is a reset, and no made-up status', async () => {
  const rig = await recorderBefore(http.createServer((request) => request.socket.resetAndDestroy()));

  const request = http.request(`${rig.proxyUrl}/v1/responses`, { method: 'POST' }).end(requestOf());

  await expect(once(request, 'response')).rejects.toMatchObject({ code: 'ECONNRESET' });
  expect(await endedTurns(rig)).toMatchObject([{ status: 'failed', error: { cause: 'stream_cut' } }]);
});

test('a refusal that comes in mid-upload reaches the client, and the upload can still finish', async () => {
  const rig = await recorderBefore(
    http.createServer((_request, response) => response.writeHead(413).end('Too large')),
  );
  const request = http.request(`${rig.proxyUrl}/v1/responses`, { method: 'POST' });
  request.write('{"input":["');

  const [reply] = await once(request, 'response');
  expect([reply.statusCode, await text(reply)]).toEqual([413, 'Too large']);
  await once(request.end(Buffer.alloc(25_000_000, 'x')), 'finish');

  expect(await endedTurns(rig)).toMatchObject([
    { error: { cause: 'request_too_large', message: 'Too large' } },
  ]);
});

test("older versions' compaction, which is answered in plain JSON, is a turn", async () => {
  const answer = JSON.stringify({ id: 'resp_1', output: [], usage: USAGE });
  const rig = await recorderBefore(http.createServer((_request, response) => response.end(answer)));

  await fetch(`${rig.proxyUrl}/v1/responses/compact`, { method: 'POST', body: requestOf() });

  expect(await endedTurns(rig)).toMatchObject([
    { purpose: 'compaction', status: 'completed', usage: USAGE, uninspected: null },
  ]);
});

test('one upstream connection serves turn after turn', async () => {
  const ports = new Set();
  const server = http.createServer(async (request, response) => {
    ports.add(request.socket.remotePort);
    await text(request);
    response.end(STREAM);
  });
  const rig = await recorderBefore(server);

  for (let count = 0; count < 3; count += 1) {
    const reply = await fetch(`${rig.proxyUrl}/v1/responses`, { method: 'POST', body: requestOf() });
    expect(await reply.text()).toBe(STREAM);
  }

  expect(ports.size).toBe(1);
});
