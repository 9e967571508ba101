import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { fileOf, sessionLines } from '@blackbox/core/rollout/session-file.fixture';
import { Zstd } from '@hpcc-js/wasm-zstd';
import { WebSocketServer } from 'ws';
import { BLACKBOX, confirmStored, startRecorder } from '../contenders/recorder.ts';
import { output } from '../lib/processes.ts';
import type { Row } from '../lib/report.ts';
import { cpuMs, residentMb } from '../lib/resources.ts';
import { Scratch } from '../lib/scratch.ts';
import { TOKENS } from '../traffic/shapes.ts';
import { connect, type Transport } from '../traffic/transports.ts';

interface Cost {
  cpuMs: number;
  megabytes: number;
}

interface Traffic {
  transport: Transport;
  isZstd?: boolean;
  /** Of 1 KB each. */
  items?: number;
  events?: object[];
}

const TURNS = 10;
const LINEAR_WITH_NOISE = 12;
const COMPLETED = {
  type: 'response.completed',
  response: { usage: { input_tokens: TOKENS.input, output_tokens: TOKENS.output } },
};
const zstd = await Zstd.load();

const deltas = (count: number): object[] =>
  Array(count).fill({ type: 'response.output_text.delta', delta: 'a' });
const answer = (bytes: number): object[] => [
  { type: 'response.output_item.done', item: { type: 'message', content: [{ text: 'x'.repeat(bytes) }] } },
];

const WORKS: Record<string, (scratch: Scratch, scale: number) => Promise<Cost>> = {
  '4 MB request, SSE': (scratch, scale) => record(scratch, { transport: 'sse', items: 4000 * scale }),
  '4 MB request, zstd': (scratch, scale) =>
    record(scratch, { transport: 'sse', items: 4000 * scale, isZstd: true }),
  '4 MB request, socket': (scratch, scale) =>
    record(scratch, { transport: 'websocket', items: 4000 * scale }),
  '3 MB event': (scratch, scale) => record(scratch, { transport: 'sse', events: answer(3e6 * scale) }),
  '10,000 events': (scratch, scale) => record(scratch, { transport: 'sse', events: deltas(10_000 * scale) }),
  'File of 5,000 turns': (scratch, scale) => importFile(scratch, 5000 * scale, 1000),
  'File with 5 MB lines': (scratch, scale) => importFile(scratch, 8, 5e6 * scale),
};

/** What ten times a large size costs, as a multiple. Each size gets a process of its own. */
export async function* measure(outer: Scratch): AsyncIterable<Row> {
  for (const [name, work] of Object.entries(WORKS)) {
    const costAt = (scale: number): Promise<Cost> => {
      const scratch = new Scratch();
      outer.onClose(() => scratch.close());
      return work(scratch, scale).finally(() => scratch.close());
    };
    const [large, tenfold] = [await costAt(1), await costAt(10)];

    for (const [field, title, unit] of [
      ['cpuMs', 'CPU', 'ms'],
      ['megabytes', 'memory', 'MB'],
    ] as const) {
      const others = { [`${unit} at 1×`]: large[field], 'at 10×': tenfold[field] };
      const value = tenfold[field] / large[field];
      yield { work: `${name}: ${title}`, unit: '×', value, others, target: { atMost: LINEAR_WITH_NOISE } };
    }
  }
}

/** CPU for a turn, and the rise of peak memory. No request repeats another, so each is read whole. */
async function record(
  scratch: Scratch,
  { transport, isZstd, items = 0, events = [] }: Traffic,
): Promise<Cost> {
  const recorder = await startRecorder(scratch, await serve(scratch, [...events, COMPLETED]));
  const connection = await connect(transport, recorder.origin, isZstd ? { 'content-encoding': 'zstd' } : {});
  const before = { cpuMs: cpuMs(recorder.pid), megabytes: residentMb(recorder.pid, 'now') };

  for (; recorder.turns < TURNS; recorder.turns += 1) {
    const input = Array.from({ length: items }, (_, index) => ({
      role: 'assistant',
      content: `${recorder.turns} ${index} `.repeat(250).slice(0, 970),
    }));
    const body = Buffer.from(JSON.stringify({ ...connection.leadingKeys, model: 'gpt-5.5', input }));
    await connection.exchange(isZstd ? Buffer.from(zstd.compress(body, 3)) : body);
  }
  connection.close();
  await confirmStored(recorder);
  return {
    cpuMs: (cpuMs(recorder.pid) - before.cpuMs) / TURNS,
    megabytes: residentMb(recorder.pid, 'peak') - before.megabytes,
  };
}

async function serve(scratch: Scratch, events: object[]): Promise<string> {
  const messages = events.map((event) => JSON.stringify(event));
  const stream = messages.map((message) => `data: ${message}\n\n`).join('');
  const server = createServer((request, response) => request.resume().on('end', () => response.end(stream)));
  new WebSocketServer({ server }).on('connection', (socket) =>
    socket.on('message', () => {
      for (const message of messages) socket.send(message);
    }),
  );
  scratch.onClose(async () => server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/** All that `blackbox import` takes, less what it takes for a file of one turn. */
async function importFile(scratch: Scratch, turns: number, answerBytes: number): Promise<Cost> {
  // The peak in `resourceUsage` would be this process's, which a child inherits.
  const probe = `data:text/javascript,${encodeURIComponent(`
    import { readFileSync } from 'node:fs';
    const peak = () => readFileSync('/proc/self/status', 'utf8').match(/VmHWM:\\D*(\\d+)/)[1];
    process.on('exit', () => console.log('@' + JSON.stringify({ ...process.cpuUsage(), peak: peak() })));
  `)}`;
  async function costOf(count: number, bytes: number): Promise<Cost> {
    const path = join(scratch.folder, `${count}.jsonl`);
    writeFileSync(path, fileOf(sessionLines(Array(count).fill('answer'), true, 'x'.repeat(bytes))));
    const env = { ...scratch.env, BLACKBOX_HOME: `${path}.home` };
    const printed = await output(process.execPath, ['--import', probe, BLACKBOX, 'import', path, '--json'], {
      env,
    });
    const [report, usage] = printed.split('\n@').map((text) => JSON.parse(text));
    if (report.totals.turns !== count) throw new Error(`Imported ${report.totals.turns} of ${count} turns.`);
    return { cpuMs: (usage.user + usage.system) / 1000, megabytes: usage.peak / 1024 };
  }

  const [least, cost] = [await costOf(1, 1), await costOf(turns, answerBytes)];
  return { cpuMs: cost.cpuMs - least.cpuMs, megabytes: cost.megabytes - least.megabytes };
}
