import { type ChildProcess, execFile } from 'node:child_process';
import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';

const WAIT_LIMIT_MS = 30_000;

/** Stdout of a command that must succeed. */
export async function output(
  file: string,
  args: string[],
  options: { env: NodeJS.ProcessEnv; cwd?: string },
): Promise<string> {
  const running = promisify(execFile)(file, args, { ...options, maxBuffer: Infinity });
  running.child.stdin?.end();
  return (await running).stdout;
}

/** The next message from a forked process, or an error if it ends first. */
export function nextMessage(child: ChildProcess): Promise<unknown> {
  return new Promise((resolve, reject) => {
    child.once('message', resolve);
    child.once('disconnect', () => reject(new Error(`${child.spawnargs.join(' ')} ended early.`)));
  });
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export async function isListening(port: number): Promise<boolean> {
  const socket = connect(port, '127.0.0.1');
  const isOpen = await once(socket, 'connect').then(Boolean, () => false);
  socket.destroy();
  return isOpen;
}

export async function until(what: string, isMet: () => boolean | Promise<boolean>): Promise<void> {
  for (const deadline = Date.now() + WAIT_LIMIT_MS; Date.now() < deadline; await sleep(50)) {
    if (await isMet()) return;
  }
  throw new Error(`Waited ${WAIT_LIMIT_MS / 1000} s in vain for ${what}.`);
}
