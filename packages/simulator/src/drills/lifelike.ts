import type { Reply, Tokens } from '../reply.ts';
import type { Scenario, Step } from '../story.ts';

/** A reply, the tokens that the model writes for it, and the tokens that its tool's result adds to the prompt. */
export type Beat = [reply: Reply, writes: number, reads?: number];

/** The provider caches a prompt in blocks of this many tokens. */
const CACHE_BLOCK = 128;
const REASONING_SHARE = 0.55;
// Several times a real model's speed, so that a session takes seconds.
const MS_PER_TOKEN = 0.9;
const TOKENS_PER_DELTA = 12;

/** One thread's replies, billed and paced as a real model's are: a prompt that grows, and is cached but for its end. */
export function lifelike(firstPrompt: number, beats: Beat[], firstCached = 0): Reply[] {
  let input = firstPrompt;
  let cached = firstCached;

  return beats.map(([reply, output, reads = 0]) => {
    const tokens = { input, cached, output, reasoning: Math.round(output * REASONING_SHARE) };
    cached = input - (input % CACHE_BLOCK);
    input += output + reads;
    return { ...reply, tokens, ...paceOf(tokens) };
  });
}

/** Gives a moment's delay to the replies that have no pace of their own, which tests want at once. */
export function unhurried(scenario: Scenario): Scenario {
  return (request) => {
    const reply = scenario(request);
    return request.kind === 'prewarm' ? reply : { latencyMs: 160, thinkMs: 140, ...reply };
  };
}

function paceOf({ input, cached, output, reasoning }: Required<Tokens>): Partial<Reply> {
  return {
    latencyMs: 180 + (input % 170) + (input - cached) / 100,
    thinkMs: reasoning * MS_PER_TOKEN,
    deltas: Math.ceil((output - reasoning) / TOKENS_PER_DELTA),
    deltaPauseMs: TOKENS_PER_DELTA * MS_PER_TOKEN,
  };
}

const WINDOWS = [
  { windowMinutes: 300, minutesLeft: 95, usedBefore: 34, tokensPerPercent: 220_000 },
  { windowMinutes: 7 * 1440, minutesLeft: 3 * 1440, usedBefore: 41, tokensPerPercent: 1_100_000 },
];

/** A subscription. Replies that are put on it report its quota, which their tokens use up. */
export function plan(): (replies: Reply[]) => Step[] {
  const openedAt = Math.round(Date.now() / 1000);
  let spent = 0;

  return (replies) =>
    replies.map((reply) => () => {
      spent += reply.tokens ? reply.tokens.input + reply.tokens.output : 0;
      const quota = WINDOWS.map(({ windowMinutes, minutesLeft, usedBefore, tokensPerPercent }) => ({
        usedPercent: usedBefore + Math.floor(spent / tokensPerPercent),
        windowMinutes,
        resetAt: openedAt + minutesLeft * 60,
      }));
      return { ...reply, quota };
    });
}
