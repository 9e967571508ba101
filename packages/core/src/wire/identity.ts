import type { IncomingHttpHeaders } from 'node:http';
import { asObject, asText, type JsonObject, parseJson } from '../model/json.ts';
import type { Purpose } from '../model/turn.ts';
import { shortName } from '../privacy/redact.ts';

export const METADATA_KEY = 'x-codex-turn-metadata';

/** Whose request this is, and why it was made. */
export interface Identity {
  sessionId: string | null;
  threadId: string | null;
  parentThreadId: string | null;
  promptId: string | null;
  isSelfPrompted: boolean;
  /** From the agent's path, where Codex gives one. */
  depth: number | null;
  project: string | null;
  purpose: Purpose;
}

interface IdentityClues {
  headers: IncomingHttpHeaders;
  /** From the body. It beats the header, which on a socket describes only the moment of connection. */
  metadata?: string | null;
  isPrewarm?: boolean;
  isCompaction?: boolean;
}

function sessionIdIn(headers: IncomingHttpHeaders): string | null {
  return idOf(headers['session-id'] ?? headers.session_id);
}

export function threadIdIn(headers: IncomingHttpHeaders): string | null {
  return idOf(headers['thread-id'] ?? headers.thread_id);
}

export function identify(clues: IdentityClues): Identity {
  const { headers } = clues;
  const metadata = asObject(parseJson(clues.metadata ?? asText(headers[METADATA_KEY]) ?? ''));
  const parentThreadId = idOf(metadata.parent_thread_id ?? headers['x-codex-parent-thread-id']);
  const agentPath = asText(metadata.agent_name);

  return {
    sessionId: idOf(metadata.session_id) ?? sessionIdIn(headers),
    threadId: idOf(metadata.thread_id) ?? threadIdIn(headers),
    parentThreadId,
    promptId: idOf(metadata.turn_id),
    isSelfPrompted: metadata.turn_trigger === 'goal',
    depth: agentPath?.startsWith('/root') ? agentPath.split('/').length - 2 : null,
    project: Object.keys(asObject(metadata.workspaces))[0] ?? null,
    purpose: purposeOf(clues, metadata, parentThreadId),
  };
}

/** A handshake's header describes the request that Codex is connecting for. */
export function identifyHandshake(headers: IncomingHttpHeaders): Identity {
  const metadata = asObject(parseJson(asText(headers[METADATA_KEY]) ?? ''));
  return identify({ headers, isPrewarm: metadata.request_kind === 'prewarm' });
}

/** The purpose of a thread's ordinary turns, from the names that Codex gives to its source. */
export function purposeOfThread(source: string, hasParent: boolean): Purpose {
  if (/review|guardian/.test(source)) return 'review';
  if (/title|memor/.test(source)) return 'background';
  return hasParent || source.includes('subagent') ? 'subagent' : 'user';
}

// `poll` is missing here: only the reply shows that a turn did nothing but wait.
function purposeOf(clues: IdentityClues, metadata: JsonObject, parentThreadId: string | null): Purpose {
  const kind = asText(metadata.request_kind) ?? '';
  if (clues.isPrewarm) return 'prewarm';
  if (clues.isCompaction || (clues.metadata && kind === 'compaction')) return 'compaction';

  const subagentKind = asText(clues.headers['x-openai-subagent']) ?? '';
  if (subagentKind === 'compact') return 'compaction';
  return purposeOfThread(
    `${kind} ${asText(metadata.thread_source)} ${subagentKind}`,
    parentThreadId !== null,
  );
}

export function idOf(value: unknown): string | null {
  const text = asText(value);
  return text === null ? null : shortName(text);
}
