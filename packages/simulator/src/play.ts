import { setTimeout as sleep } from 'node:timers/promises';
import type { Channel } from './channel.ts';
import type { Reply, Tokens } from './reply.ts';
import type { Item } from './request.ts';

/** A reply with everything decided that its script left open. */
export interface Performance {
  reply: Reply;
  responseId: string;
  model: string | undefined;
  items: Item[];
  tokens: Tokens | null;
  /** Called once the usage has been reported to the client. */
  onBilled(): void;
}

const KEEPALIVE_MS = 200;
// A reset discards unread data, so the events before it get time to arrive.
const PAUSE_BEFORE_CUT_MS = 50;

/** Sends one reply, event by event. Rejects when the client leaves first. */
export async function play(performance: Performance, channel: Channel): Promise<void> {
  const { reply } = performance;
  const { ending } = reply;
  const stallPoint = ending.type === 'stalled' ? ending.at : null;

  if (ending.type === 'refused') return channel.refuse(ending.status, ending.error);
  if (stallPoint === 'before_headers') return;
  if (reply.latencyMs) await sleep(reply.latencyMs, null, { signal: channel.signal });
  channel.open();
  if (stallPoint === 'before_first_event') return;

  await channel.send({ type: 'response.created', response: response(performance, 'in_progress') });
  while (stallPoint === 'keepalives_only') {
    await sleep(KEEPALIVE_MS, null, { signal: channel.signal });
    await channel.send({ type: 'keepalive' });
  }

  if (reply.thinkMs) await sleep(reply.thinkMs, null, { signal: channel.signal });
  await reply.holdUntil;
  channel.signal.throwIfAborted();
  await sendOutput(performance, channel);
  await sendEnding(performance, channel);
}

async function sendOutput({ reply, items }: Performance, channel: Channel): Promise<void> {
  for (const [index, item] of items.entries()) {
    if (item.type === 'message') {
      await channel.send({
        type: 'response.output_item.added',
        output_index: index,
        item: { ...item, content: [] },
      });
      for (let number = 0; number < (reply.deltas ?? 0); number += 1) {
        if (reply.deltaPauseMs) await sleep(reply.deltaPauseMs, null, { signal: channel.signal });
        await channel.send({
          type: 'response.output_text.delta',
          sequence_number: number,
          item_id: item.id,
          output_index: index,
          content_index: 0,
          delta: 'wörd ',
        });
      }
    }
    await channel.send({ type: 'response.output_item.done', output_index: index, item });
  }
}

async function sendEnding(performance: Performance, channel: Channel): Promise<void> {
  const { ending, repeatTerminalEvent } = performance.reply;
  if (ending.type === 'stalled' || ending.type === 'refused') return;
  if (ending.type === 'cut') {
    await sleep(PAUSE_BEFORE_CUT_MS);
    return channel.cut(ending.how, ending.closeCode);
  }

  const details =
    ending.type === 'failed'
      ? { error: { code: ending.code, message: ending.message } }
      : {
          usage: performance.reply.rawUsage ?? usage(performance.tokens),
          end_turn: performance.reply.endTurn,
          incomplete_details: ending.type === 'incomplete' ? { reason: ending.reason } : null,
        };
  const event = {
    type: `response.${ending.type}`,
    response: { ...response(performance, ending.type), ...details },
  };

  if (ending.type !== 'failed') performance.onBilled();
  await channel.send(event);
  if (repeatTerminalEvent) await channel.send(event);
  if (!performance.reply.staysOpen) channel.finish();
}

function response({ responseId, model, reply }: Performance, status: string): object {
  return { id: responseId, object: 'response', status, model, service_tier: reply.serviceTier, output: [] };
}

export function usage(tokens: Tokens | null): object | undefined {
  if (!tokens) return undefined;
  return {
    input_tokens: tokens.input,
    input_tokens_details: { cached_tokens: tokens.cached ?? 0 },
    output_tokens: tokens.output,
    output_tokens_details: { reasoning_tokens: tokens.reasoning ?? 0 },
    total_tokens: tokens.input + tokens.output,
  };
}
