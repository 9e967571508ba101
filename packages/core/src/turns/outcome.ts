import { type Evidence, type Turn, type TurnError, turnError } from '../model/turn.ts';
import { type Confidences, credentialsIn, redactMessage } from '../privacy/redact.ts';
import type { Closure, Exchange } from '../proxy/witness.ts';
import { classifyConnectionError, classifyError } from '../wire/failure.ts';
import type { ReplyEnding, ReplyReader } from '../wire/reply.ts';

export type Outcome = Pick<Turn, 'status' | 'error'> &
  Partial<Pick<Turn, 'usage' | 'usage_flaw' | 'uninspected'>>;

const MESSAGE_TOO_BIG = 1009;

/** How a turn ended, where the reply itself says so. */
export function statedOutcome(ending: ReplyEnding, exchange: Exchange, conversation: string): Outcome {
  const { usage, usage_flaw } = ending;
  if (ending.type === 'completed') return { status: 'completed', error: null, usage, usage_flaw };

  const confidences = confidencesOf(exchange, conversation);
  if (ending.type === 'error') {
    return {
      status: 'failed',
      error: classifyError(ending.stated, confidences, Date.now()),
      usage,
      usage_flaw,
    };
  }
  if (ending.reason === 'interrupted') return { status: 'cancelled', error: null, usage, usage_flaw };
  const code = ending.reason && redactMessage(ending.reason, confidences);
  return { status: 'incomplete', error: turnError('response_incomplete', { code }), usage, usage_flaw };
}

/** How a turn ended, where the connection closed before the reply had said. */
export function closedOutcome(closure: Closure, reply: ReplyReader, exchange: Exchange): Outcome {
  if (closure.by === 'connection')
    return { status: 'failed', error: connectionError(closure.error, exchange) };
  if (reply.hasGaps) return { status: 'unknown', error: null, uninspected: 'reply' };
  if (closure.by === 'client') return { status: 'cancelled', error: null };

  const evidence = {
    closed_by: 'upstream',
    how: closure.how,
    close_code: closure.closeCode ?? null,
    last_event: reply.lastEvent,
  };
  const cause = closure.closeCode === MESSAGE_TOO_BIG ? 'request_too_large' : 'stream_cut';
  return { status: 'failed', error: turnError(cause, { evidence }) };
}

export function connectionError(error: unknown, { url, upstream }: Exchange): TurnError {
  const via: Evidence = {
    proxy_variable: upstream.proxy?.variable ?? null,
    ca_variable: upstream.caFile?.variable ?? null,
  };
  return classifyConnectionError(error, url.host, via);
}

export function confidencesOf({ headers, url }: Exchange, conversation: string): Confidences {
  return { credentials: credentialsIn(headers, url), conversation };
}
