import { parentPort, workerData } from 'node:worker_threads';
import { keyedHash } from '../privacy/keyed-hash.ts';
import { readRequest } from '../wire/request.ts';

const hash = keyedHash(workerData.token);

parentPort?.on('message', ({ body, encoding }: { body: Uint8Array; encoding: string | null }) => {
  parentPort?.postMessage(
    readRequest(Buffer.from(body.buffer, body.byteOffset, body.length), encoding, hash),
  );
});
