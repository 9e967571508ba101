import { type Reply, replies, says, saysNothing } from './reply.ts';
import type { ModelRequest } from './request.ts';

export type Scenario = (request: ModelRequest) => Reply;
export type Step = Reply | Scenario;

/** What the model says on the side, apart from the main thread's steps. */
interface Subplots {
  subagent?: Step[];
  compaction?: Step[];
  prewarm?: Step[];
}

const COMPACTED = replies([{ type: 'compaction', encrypted_content: 'summary' }]);

/**
 * A scenario told in order: each thread gets the steps one by one, and the last step from then on.
 * Prewarms, compactions and title requests are answered without using up a step.
 */
export function story(steps: Step[], subplots: Subplots = {}): Scenario {
  const stepsByKind: Record<ModelRequest['kind'], Step[]> = {
    user: steps,
    subagent: subplots.subagent ?? [says('My part is done.')],
    compaction: subplots.compaction ?? [COMPACTED],
    prewarm: subplots.prewarm ?? [saysNothing()],
    title: [says('{"title":"A short title"}')],
  };
  const positions = new Map<string, number>();

  return (request) => {
    const key = `${request.kind} ${request.threadId}`;
    const position = positions.get(key) ?? 0;
    positions.set(key, position + 1);

    const list = stepsByKind[request.kind];
    const step = list[Math.min(position, list.length - 1)] ?? saysNothing();
    return typeof step === 'function' ? step(request) : step;
  };
}
