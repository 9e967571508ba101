import { basename } from 'node:path';
import { asNumber, asObject, asText, type JsonObject } from '../model/json.ts';
import type { Purpose } from '../model/turn.ts';
import { shortName } from '../privacy/redact.ts';
import { idOf, purposeOfThread } from '../wire/identity.ts';

/** Whose session file it is. */
export interface FileThread {
  id: string;
  /** `null` where the file does not say: an older Codex's subagent names only its parent. */
  session_id: string | null;
  parent_id: string | null;
  depth: number;
  /** Of its ordinary turns. */
  purpose: Purpose;
  cwd: string | null;
  headless: boolean;
}

const LONGEST_PATH = 4096;
const DEEPEST_AGENT = 100;

/** From a file's first `session_meta`. Where that is missing, the file's name still has the thread's id. */
export function threadOf(path: string, meta: JsonObject): FileThread {
  const name = basename(path).replace(/\.jsonl(\.zst)?$/, '');
  const id = idOf(meta.id) ?? idInName(path) ?? shortName(name);
  const { subagent, internal } = asObject(meta.source);
  const spawn = asObject(asObject(subagent).thread_spawn);
  // The reviewer of Codex 0.135 names its parent only as the thread that it was forked from.
  const forkedFrom = subagent ? meta.forked_from_id : null;
  const parent = idOf(meta.parent_thread_id ?? spawn.parent_thread_id ?? forkedFrom);
  const isRoot = parent === null && !subagent;
  // A spawned agent's source also holds names that the model chose, which must not be taken for its kind.
  const kind = asText(subagent) ?? asText(asObject(subagent).other) ?? asText(internal) ?? '';
  const depth = asNumber(spawn.depth) ?? -1;

  return {
    id,
    session_id: idOf(meta.session_id) ?? (isRoot ? idOf(meta.id) : null),
    parent_id: parent,
    depth: Number.isInteger(depth) && depth >= 0 && depth <= DEEPEST_AGENT ? depth : Number(parent !== null),
    purpose: purposeOfThread(`${asText(meta.thread_source)} ${kind}`, parent !== null),
    cwd: asText(meta.cwd)?.slice(0, LONGEST_PATH) ?? null,
    headless: meta.source === 'exec',
  };
}

export function idInName(path: string): string | null {
  return /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/.exec(basename(path))?.[0] ?? null;
}
