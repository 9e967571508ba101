import { once } from 'node:events';
import http from 'node:http';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { COMPLETED, CREATED, endedTurns, recorderBefore, requestOf, startWire } from './fixtures/wire.ts';

test.each([
  [426, null],
  [401, 'auth_failed'],
])('an upgrade refused with %i is passed on whole, and noted', async (status, cause) => {
  const body = '{"error":{"message":"Not here"}}';
  const server = http.createServer((_request, response) =>
    response.writeHead(status, { 'x-why': 'no' }).end(body),
  );
  const rig = await recorderBefore(server);

  const [, reply] = await once(new WebSocket(`${rig.proxyUrl}/v1/responses`), 'unexpected-response');

  expect([reply.statusCode, reply.headers['x-why'], await text(reply)]).toEqual([status, 'no', body]);
  await expect
    .poll(() => rig.stored('facts'))
    .toMatchObject([{ type: 'upgrade_failed', error: { cause, http_status: status, message: 'Not here' } }]);
  expect(rig.turns()).toEqual([]);
});

test('an upgrade is not answered before the upstream has, and is withdrawn when the client leaves', async () => {
  const { server, url } = await startWire('websocket');
  const client = new WebSocket(url).on('error', () => {});
  const [, socket] = await once(server, 'upgrade');
  expect(client.readyState).toBe(WebSocket.CONNECTING);

  client.terminate();

  await once(socket.resume(), 'end');
});

test('on any path, subprotocols, binary frames, pings and close codes pass, and compression is declined', async () => {
  const server = http.createServer();
  const sockets = new WebSocketServer({
    server,
    perMessageDeflate: true,
    autoPong: false,
    handleProtocols: () => 'two',
  });
  const rig = await recorderBefore(server);
  const client = new WebSocket(`${rig.proxyUrl}/v1/realtime?model=x`, ['one', 'two']);
  const [[upstream, request]] = await Promise.all([once(sockets, 'connection'), once(client, 'open')]);
  expect([request.url, client.protocol, client.extensions]).toEqual(['/v1/realtime?model=x', 'two', '']);

  client.send(Buffer.of(0xff, 0));
  expect(await once(upstream, 'message')).toEqual([Buffer.of(0xff, 0), true]);
  upstream.send('é');
  expect(await once(client, 'message')).toEqual([Buffer.from('é'), false]);
  upstream.ping('there?');
  expect(await once(upstream, 'pong')).toEqual([Buffer.from('there?')]);
  upstream.close(4008, 'Enough');
  expect(await once(client, 'close')).toEqual([4008, Buffer.from('Enough')]);
  // Stopping writes all that the recorder has gathered.
  await rig.blackbox(['down']);
  expect(rig.turns()).toEqual([]);
});

test("each request on a socket is a turn, an interrupt is none, and the handshake's model holds for all", async () => {
  const { rig, exchange } = await startWire('websocket');
  const interrupted = {
    type: 'response.incomplete',
    response: { incomplete_details: { reason: 'interrupted' } },
  };
  const { client, upstream, send } = await exchange(
    requestOf({ generate: false }),
    {},
    { 'openai-model': 'gpt-5.2' },
  );
  send(COMPLETED);
  await endedTurns(rig);

  client.write(requestOf({ previous_response_id: 'resp_1' }));
  client.write('{"type":"response.interrupt"}');
  await expect.poll(() => upstream.received).toHaveLength(3);
  send(CREATED, interrupted);

  expect(await endedTurns(rig, 2)).toMatchObject([
    { purpose: 'prewarm', status: 'completed', served_model: 'gpt-5.2' },
    { purpose: 'user', status: 'cancelled', served_model: 'gpt-5.2' },
  ]);
});
