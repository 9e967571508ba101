import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { addsFile, fails, refuses, runs, says } from '@blackbox/simulator/reply';
import { story } from '@blackbox/simulator/story';
import { expect, test } from 'vitest';
import { type Rig, startRig, TRANSPORTS } from './fixtures/rig.ts';
import { endedTurns, requestOf, startWire } from './fixtures/wire.ts';

// Plain words, which no pattern for keys would catch.
const MARKER = /zebra\w*/gi;
const PROMPT = 'zebraprompt must go\nto "zebraland" today';

function entriesOf(rig: Rig) {
  const names = readdirSync(rig.home, { recursive: true, encoding: 'utf8' });
  return names.map((name) => ({ name, path: join(rig.home, name), stats: statSync(join(rig.home, name)) }));
}

async function markersKept(rig: Rig) {
  const files = entriesOf(rig).filter(({ stats }) => stats.isFile());
  expect(files.map(({ name }) => name)).toEqual(expect.arrayContaining(['blackbox.db', 'blackbox.db-wal']));
  const texts = [...files.map(({ path }) => readFileSync(path, 'latin1')), await rig.metrics()];
  return texts.flatMap((text) => text.match(MARKER) ?? []);
}

const cases = ['apikey', 'chatgpt'].flatMap((login) => TRANSPORTS.map((transport) => [login, transport]));

test.each(cases)('nothing private is kept, with %s over %s', async (login, transport) => {
  const echo = ({ headers }) => `Key ${headers.authorization.slice(7)} may not say: ${PROMPT} (policy)`;
  const scenario = story([
    runs('echo zebraargument; printf "zeb%soutput" ra; exit 3'),
    addsFile('zebrafile.txt', 'zebrapatch'),
    (request) => fails('server_error', echo(request)),
    says('zebraanswer', { deltas: 2 }),
    (request) => refuses(400, { code: 'invalid_prompt', message: echo(request) }),
  ]);
  const websocket = transport === 'sse' ? 426 : 'accept';
  const rig = await startRig(scenario, { login, secret: 'zebrakey', simulator: { websocket } });

  expect((await rig.exec([], [PROMPT])).stdout).toBe('zebraanswer\n');
  await rig.exec([], ['resume', '--last', PROMPT]);

  expect(rig.simulator.requests.some(({ text }) => text.includes('zebraoutput'))).toBe(true);
  const messages = rig.turns().flatMap(({ error }) => error?.message ?? []);
  expect(messages).toEqual(Array(2).fill('Key [redacted] may not say: [redacted] (policy)'));
  expect(await markersKept(rig)).toEqual([]);
  expect(statSync(rig.home).mode & 0o777).toBe(0o700);
  expect(
    entriesOf(rig)
      .filter(({ stats }) => stats.mode & 0o077)
      .map(({ name }) => name),
  ).toEqual([]);
});

test.each(TRANSPORTS)(
  'the start of a long prompt and a query value are not kept, over %s',
  async (transport) => {
    const { rig, turn } = await startWire(transport, {}, '?key=zebraquery');
    const text = `${PROMPT} ${'and so on '.repeat(20_000)}`;
    const message = `Too long for zebraquery, zebracookie: ${text.slice(0, 60)}`;

    await turn(
      requestOf({ input: [{ role: 'user', content: [{ text }] }] }),
      [{ type: 'response.failed', response: { error: { message } } }],
      { cookie: 'session=zebracookie' },
    );

    expect(await endedTurns(rig)).toMatchObject([
      {
        url: expect.stringMatching(/responses\?key=$/),
        error: { message: 'Too long for [redacted], [redacted]: [redacted]' },
      },
    ]);
    expect(await markersKept(rig)).toEqual([]);
  },
);

test('the error to a request that could not be read keeps its code, and loses its message', async () => {
  const { rig, turn } = await startWire('sse');
  const error = { code: 'invalid_json', message: 'Cannot parse near zebraprompt must go' };

  await turn('{"input":"zebraprompt must go', [{ type: 'error', error }]);

  expect(await endedTurns(rig)).toMatchObject([{ error: { code: 'invalid_json', message: null } }]);
  expect(await markersKept(rig)).toEqual([]);
});
