import { spawn, spawnSync } from 'node:child_process';
import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { freePort, isListening, until } from '../lib/processes.ts';
import type { Scratch } from '../lib/scratch.ts';
import type { Transport } from '../traffic/transports.ts';
import type { Contender } from './contender.ts';

interface Peer {
  command: string;
  transports: Transport[];
  howToInstall: string;
  start(scratch: Scratch, upstream: string, port: number): Promise<Pick<Contender, 'name' | 'pid'>>;
}

const PEERS: Peer[] = [
  {
    command: 'mitmdump',
    transports: ['sse', 'websocket'],
    howToInstall:
      'Install mitmproxy (`micromamba create -p DIR -c conda-forge mitmproxy`) and put DIR/bin on PATH.',
    start: startMitmproxy,
  },
  { command: 'codex', transports: ['sse'], howToInstall: 'Run `npm install`.', start: startCodexProxy },
];

/** Starts the installed peers that speak the transport, and names those that are missing. */
export async function startPeers(
  scratch: Scratch,
  upstream: string,
  transport: Transport,
): Promise<Contender[]> {
  const started: Contender[] = [];
  for (const peer of PEERS.filter(({ transports }) => transports.includes(transport))) {
    const { error, stdout } = spawnSync(peer.command, ['--version'], { env: scratch.env, encoding: 'utf8' });
    if (error) {
      console.log(`  Missing peer: ${peer.command}. ${peer.howToInstall}`);
      continue;
    }
    console.log(`  Peer: ${stdout.split('\n')[0]}`);
    const port = await freePort();
    const { name, pid } = await peer.start(scratch, upstream, port);
    started.push({ name, pid, origin: `http://127.0.0.1:${port}`, turns: 0 });
  }
  return started;
}

async function startMitmproxy(scratch: Scratch, upstream: string, port: number) {
  const args = [
    ...['--quiet', '--ssl-insecure', '--mode', `reverse:${upstream}@127.0.0.1:${port}`],
    ...['--scripts', join(import.meta.dirname, 'stream.py')],
  ];
  const child = scratch.adopt(spawn('mitmdump', args, { env: scratch.env, stdio: ['ignore', 2, 2] }));
  await until('mitmproxy to listen', () => isListening(port));
  return { name: 'mitmproxy', pid: Number(child.pid) };
}

async function startCodexProxy(scratch: Scratch, upstream: string, port: number) {
  const infoFile = join(scratch.folder, 'codex-proxy.json');
  const args = [
    ...['responses-api-proxy', '--port', String(port)],
    ...['--upstream-url', `${upstream}/v1/responses`, '--server-info', infoFile],
  ];
  const child = scratch.adopt(
    spawn('codex', args, { env: scratch.env, stdio: ['pipe', 'ignore', 'ignore'] }),
  );
  child.stdin.end('sk-dummy\n');
  await until(
    'codex responses-api-proxy to start',
    () => existsSync(infoFile) && statSync(infoFile).size > 0,
  );
  // The child is npm's wrapper; the file names the process that does the work.
  return { name: 'codex proxy', pid: Number(JSON.parse(readFileSync(infoFile, 'utf8')).pid) };
}
