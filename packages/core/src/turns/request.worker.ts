import { parentPort, workerData } from 'node:worker_threads';
import { keyedHash } from '../privacy/keyed-hash.ts';
import { type RequestBody, readRequest } from '../wire/request.ts';

const hash = keyedHash(workerData.token);

parentPort?.on('message', (body: RequestBody) => {
  // A Buffer arrives as a plain Uint8Array.
  const bytes = Buffer.from(body.bytes.buffer, body.bytes.byteOffset, body.bytes.length);
  parentPort?.postMessage(readRequest({ ...body, bytes }, hash));
});
