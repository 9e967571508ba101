import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { workerData } from 'node:worker_threads';
import { writeAtomically } from '../home/files.ts';
import { PRIVATE_FOLDER } from '../home/paths.ts';
import { codeOf } from '../model/errors.ts';
import { formatBytes } from '../model/format.ts';
import { jsonText } from '../model/inert.ts';
import { answerInOrder } from '../system/worker-thread.ts';
import { documentOf, type Sighting } from './documents.ts';
import { bytesOfAll, CUT, fileName } from './folder.ts';

export interface Order extends Sighting {
  runId: string;
  limits: { max_pair: number; max_total: number };
}

/** The request is written first, and must leave room for its response. */
const SHARE_OF_REQUEST = 0.75;
const CUT_MARK = '\n[cut here]\n';

const captures: string = workerData;
/** The sizes of the requests that await their responses, by turn id. */
const requestBytes = new Map<number, number>();
let usedBytes: number | null = null;

// Answers each order with what went wrong, or `null`.
answerInOrder(async (order: Order) => {
  try {
    return await keep(order);
  } catch (error) {
    // An error's message can quote the traffic.
    const code = codeOf(error) ?? (error as Error).name;
    const reason = code === 'ENOSPC' || code === 'EDQUOT' ? 'the disk is full' : code;
    return `Some turns could not be written: ${reason}.`;
  }
});

async function keep(order: Order): Promise<string | null> {
  const { runId, turn, part, limits } = order;
  const spent = requestBytes.get(turn.id);
  requestBytes.delete(turn.id);
  // Its request was not kept, which has been said.
  if (part.side === 'response' && spent === undefined) return null;

  // Cut only once it is masked, since half a secret might not be recognised.
  const whole = `${jsonText(await documentOf(order), 2)}\n`;
  const room = spent === undefined ? Math.floor(limits.max_pair * SHARE_OF_REQUEST) : limits.max_pair - spent;
  const isCut = Buffer.byteLength(whole) > room;
  const text = isCut ? startOf(whole, room - CUT_MARK.length) + CUT_MARK : whole;
  const size = Buffer.byteLength(text);
  if (!fits(size, limits.max_total)) {
    return (
      `Some turns were left out: all captures together may take ${formatBytes(limits.max_total)}. ` +
      'Run `blackbox prune`, or raise `capture.max_total` in config.toml.'
    );
  }

  mkdirSync(join(captures, runId), { recursive: true, mode: PRIVATE_FOLDER });
  writeAtomically(join(captures, runId, fileName(turn, part.side) + (isCut ? CUT : '')), text);
  usedBytes = (usedBytes ?? 0) + size;
  if (part.side === 'request') requestBytes.set(turn.id, size);
  return isCut
    ? `Some files were cut: a pair may take ${formatBytes(limits.max_pair)}. Raise \`capture.max_pair\` in config.toml.`
    : null;
}

/** Measures again before it refuses, since captures may have been deleted meanwhile. */
function fits(size: number, limit: number): boolean {
  if (usedBytes === null || usedBytes + size > limit) usedBytes = bytesOfAll(captures);
  return usedBytes + size <= limit;
}

/** Whole characters only. */
function startOf(text: string, bytes: number): string {
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(Math.max(0, bytes))).read);
}
