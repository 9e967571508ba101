import type { Evidence } from '../../model/turn.ts';
import { failureDetector, upstreamOf } from '../failures.ts';

export const streamCut = failureDetector('stream_cut', (failure) => {
  const { evidence } = failure.error;
  const when = evidence.last_event ? `after ${evidence.last_event}` : 'before its first event';
  return { seen: `${upstreamOf(failure)} ${manner(evidence)} ${when}, with the reply unfinished` };
});

function manner({ how, close_code }: Evidence): string {
  if (how === 'reset') return 'reset the connection';
  return close_code ? `closed the socket (code ${close_code})` : 'ended the stream';
}
