import { workerData } from 'node:worker_threads';
import { keyedHash } from '../privacy/keyed-hash.ts';
import { answerInOrder } from '../system/worker-thread.ts';
import { unreadPart } from '../wire/bookmark.ts';
import { decodeRequest } from '../wire/encoding.ts';
import { readRequest } from '../wire/request.ts';
import type { RequestBody } from './request-reader.ts';

const hash = keyedHash(workerData.token);

answerInOrder(async ({ bytes, encoding, bookmark }: RequestBody) => {
  const decoded = await decodeRequest(bytes, encoding);
  if (!decoded) return null;
  return readRequest(
    encoding === null ? { chunks: [decoded], bookmark } : unreadPart([decoded], bookmark),
    hash,
  );
});
