import type { Item } from '@blackbox/simulator/request';
import { machineTime } from '../lib/sampling.ts';
import { Conversation } from './conversation.ts';
import { SHAPES, type ShapeName } from './shapes.ts';
import { connect, type Transport } from './transports.ts';

/** Where the client sends its turns, and how many have been answered there. */
export interface Endpoint {
  origin: string;
  turns: number;
}

interface Timing {
  lastByteMs: number;
  /** From the upstream's write to the client's read. Empty unless the shape is paced. */
  eventDelaysMs: number[];
}

type StreamEvent = { type: string; item?: Item; item_id?: string };

/** Plays a new session of `turns` turns, one after another. */
export async function playSession(
  endpoint: Endpoint,
  transport: Transport,
  shape: ShapeName,
  turns: number,
): Promise<Timing[]> {
  const timings: Timing[] = [];
  for await (const timing of session(endpoint, transport, shape)) {
    if (timings.push(timing) === turns) break;
  }
  return timings;
}

/** Makes a turn each time it is asked for one, and fails unless the whole reply came. */
export async function* session(
  endpoint: Endpoint,
  transport: Transport,
  shape: ShapeName,
): AsyncGenerator<Timing> {
  const conversation = new Conversation(shape);
  const connection = await connect(transport, endpoint.origin, conversation.headers);
  try {
    while (true) {
      const body = conversation.request(connection.leadingKeys);
      const sentAt = machineTime();
      const arrivals = await connection.exchange(body);

      const events = arrivals.map(({ json, at }) => ({ ...(JSON.parse(json) as StreamEvent), at }));
      const deltas = events.filter(({ type }) => type === 'response.output_text.delta');
      const last = events.at(-1);
      if (last?.type !== 'response.completed' || deltas.length !== SHAPES[shape].events) {
        throw new Error(`${endpoint.origin} sent ${deltas.length} deltas, then ${JSON.stringify(last)}.`);
      }

      endpoint.turns += 1;
      conversation.hear(events.flatMap(({ type, item }) => (item && type.endsWith('.done') ? [item] : [])));
      const eventDelaysMs = shape === 'paced' ? deltas.map(({ at, item_id }) => at - Number(item_id)) : [];
      yield { lastByteMs: last.at - sentAt, eventDelaysMs };
    }
  } finally {
    connection.close();
  }
}
