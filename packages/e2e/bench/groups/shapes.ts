import { join } from 'node:path';
import type { Contender } from '../contenders/contender.ts';
import { startLibrary, startUpstream } from '../contenders/direct.ts';
import { startPeers } from '../contenders/peers.ts';
import { confirmStored, startRecorder } from '../contenders/recorder.ts';
import { output } from '../lib/processes.ts';
import { costs } from '../lib/proxy-rows.ts';
import type { Row } from '../lib/report.ts';
import { Scratch } from '../lib/scratch.ts';
import { playSession } from '../traffic/client.ts';
import type { ShapeName } from '../traffic/shapes.ts';
import type { Transport } from '../traffic/transports.ts';

/** One round: this many sessions at once, of this many turns each. */
type Load = [work: string, shape: ShapeName, sessions: number, turns: number];

const OVER_SSE: Load[] = [
  ['50 sessions at once', 'typical', 50, 10],
  ['First requests only', 'typical', 50, 1],
  ['A new 1 MB image a turn', 'images', 2, 10],
  ['zstd', 'zstd', 1, 60],
];
const OVER_TLS: Load[] = [['WebSocket, TLS upstream', 'typical', 1, 30]];

/** CPU per request on traffic that the proxy was not tuned to. */
export async function* measure(scratch: Scratch): AsyncIterable<Row> {
  yield* rows(scratch, await startUpstream(scratch), 'sse', OVER_SSE);

  const secure = new Scratch();
  scratch.onClose(() => secure.close());
  const pem = join(secure.folder, 'upstream.pem');
  const request =
    'req -x509 -days 1 -nodes -newkey rsa:2048 -subj /CN=upstream -addext subjectAltName=IP:127.0.0.1';
  await output('openssl', [...request.split(' '), '-keyout', pem, '-out', pem], { env: secure.env });
  Object.assign(secure.env, { CODEX_CA_CERTIFICATE: pem });
  yield* rows(secure, await startUpstream(secure, pem), 'websocket', OVER_TLS);
}

async function* rows(
  scratch: Scratch,
  upstream: Contender,
  transport: Transport,
  loads: Load[],
): AsyncIterable<Row> {
  const recorder = await startRecorder(scratch, upstream.origin);
  const peers = await startPeers(scratch, upstream.origin, transport);

  const floors = transport === 'sse' ? [await startLibrary(scratch, upstream.origin)] : [];

  for (const [work, shape, sessions, turns] of loads) {
    const { cpuPerTurn } = await costs([recorder, ...peers, ...floors], async (contender) => {
      const played = Array.from({ length: sessions }, () => playSession(contender, transport, shape, turns));
      return (await Promise.all(played)).flat().map(({ lastByteMs }) => lastByteMs);
    });
    const byName = (contenders: Contender[]) =>
      Object.fromEntries(contenders.map((each) => [each.name, cpuPerTurn(each)]));
    yield {
      work,
      unit: 'ms',
      value: cpuPerTurn(recorder),
      others: byName(peers),
      floors: byName(floors),
      target: { ratio: 0.5 },
    };
  }
  await confirmStored(recorder);
}
