import { execFileSync } from 'node:child_process';
import { closeSync, constants, mkdtempSync, openSync, rmSync } from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** One end for a child, to be closed once the child has it, and one for this process. */
interface Pipe {
  childEnd: number;
  stream: Socket;
}

const { O_RDONLY, O_WRONLY, O_NONBLOCK } = constants;

/**
 * A real pipe. What Node gives a child is a socket, on which `/dev/stdout` cannot be opened, and which
 * cannot be shared by stdout and stderr to keep their order.
 */
export function createPipe(direction: 'from_child' | 'to_child'): Pipe {
  return withPrivateName((path) => {
    execFileSync('mkfifo', [path], { stdio: 'ignore', env: { PATH: `${process.env.PATH}:/usr/bin:/bin` } });
    // Opening one end waits for the other, unless it is the reading end and is told not to.
    const reader = openSync(path, O_RDONLY | O_NONBLOCK);
    const writer = openSync(path, O_WRONLY);
    if (direction === 'from_child')
      return { childEnd: writer, stream: new Socket({ fd: reader, writable: false }) };

    const blockingReader = openSync(path, O_RDONLY);
    closeSync(reader);
    return { childEnd: blockingReader, stream: new Socket({ fd: writer, readable: false }) };
  });
}

/** A file with no name, which no other process can open and which is gone when this one is. */
export function createNamelessFile(): number {
  return withPrivateName((path) => openSync(path, 'wx+', 0o600));
}

function withPrivateName<Result>(open: (path: string) => Result): Result {
  const folder = mkdtempSync(join(tmpdir(), 'blackbox-'));
  try {
    return open(join(folder, 'pipe'));
  } finally {
    rmSync(folder, { recursive: true });
  }
}
