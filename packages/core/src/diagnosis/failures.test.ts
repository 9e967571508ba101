import { describe, expect, test } from 'vitest';
import { thresholdsWith } from '../model/thresholds.ts';
import { turnError } from '../model/turn.ts';
import { usageOf } from '../model/usage.ts';
import { replay } from './diagnosis.ts';
import {
  completed,
  failed,
  findingsAt,
  refusedUpgrade,
  runEnded,
  SUBAGENT,
  started,
  turnAt,
} from './wire-facts.fixture.ts';

const LATER = 600_000;
const STOP = { severity: 'stop', active: true };
const UNSETTLED = { severity: 'careful', active: true };
const PAST = { active: false };

describe.each([
  'stream_stalled',
  'stream_cut',
  'auth_failed',
  'edge_challenge',
  'rate_limited',
  'provider_overloaded',
  'upstream_error',
  'request_rejected',
  'request_too_large',
  'response_incomplete',
] as const)('%s', (cause) => {
  const failure = failed(0, cause);

  test('is past once a retry has cured it', () => {
    expect(findingsAt(LATER, [failure, completed(300)])).toMatchObject([
      { cause, ...PAST, evidence: { turn_id: 0 } },
    ]);
  });

  test('is Stop as soon as the run ends on it', () => {
    expect(findingsAt(200, [failure, runEnded(200, 'failed')])).toMatchObject([{ cause, ...STOP }]);
  });

  test('is Careful while a retry may come, and Stop once none has', () => {
    expect(findingsAt(20_099, [failure])).toMatchObject([UNSETTLED]);
    expect(findingsAt(20_100, [failure])).toMatchObject([STOP]);
  });

  test.each(['prewarm', 'background'] as const)('is not raised by a %s request', (purpose) => {
    expect(findingsAt(LATER, [failed(0, cause, {}, { purpose })])).toEqual([]);
  });
});

test.each(['usage_limit', 'context_exceeded', 'tls_error'] as const)(
  '%s is Stop at once: no retry comes',
  (cause) => {
    expect(findingsAt(100, [failed(0, cause)])).toMatchObject([{ cause, ...STOP }]);
  },
);

describe('what follows a failure', () => {
  const failure = failed(0, 'upstream_error');

  test('a retry keeps it Careful until the upstream answers', () => {
    const retry = turnAt(300);
    const facts = [failure, started(retry)];
    expect(findingsAt(30_000, facts, [retry])).toMatchObject([UNSETTLED]);
    expect(findingsAt(30_000, facts, [{ ...retry, first_event_ms: 40 }])).toMatchObject([PAST]);
  });

  test('the next admitted turn lifts a Stop; a prewarm or a refused turn does not', () => {
    const ended = [failure, runEnded(200, 'failed')];
    expect(findingsAt(900, [...ended, started(turnAt(800))])).toMatchObject([PAST]);
    expect(findingsAt(900, [...ended, completed(800, { purpose: 'prewarm' })])).toMatchObject([STOP]);
    expect(findingsAt(900, [...ended, completed(800, { status: 'blocked' })])).toMatchObject([STOP]);
  });

  test('another failure takes its place as the last word', () => {
    expect(findingsAt(LATER, [failure, failed(300, 'auth_failed')])).toMatchObject([
      { cause: 'auth_failed', ...STOP },
      { cause: 'upstream_error', ...PAST },
    ]);
  });

  test('an outage that holds the retry is not Codex giving up', () => {
    const outage = { type: 'outage_began', at: 300, error: turnError('upstream_unreachable') } as const;
    expect(findingsAt(LATER, [failure, outage])).toMatchObject([
      { cause: 'upstream_unreachable', ...UNSETTLED },
      PAST,
    ]);
  });

  test("a subagent's turns neither cure nor replace the main thread's failure", () => {
    const others = [completed(200, SUBAGENT), failed(400, 'upstream_error', {}, SUBAGENT)];
    expect(findingsAt(LATER, [failure, ...others])).toMatchObject([
      { ...STOP, evidence: { turn_id: 0, turns: 2 } },
    ]);
  });

  test("a subagent's failure is never Stop, and is past once its parent goes on", () => {
    const ofChild = failed(0, 'upstream_error', {}, SUBAGENT);
    expect(findingsAt(LATER, [ofChild])).toMatchObject([UNSETTLED]);
    expect(findingsAt(LATER, [ofChild, completed(500)])).toMatchObject([PAST]);
  });
});

describe('a stated wait', () => {
  const limited = failed(0, 'rate_limited', { retry_at: 60_000 });

  test('is Cooldown until its end, and then clears by itself', () => {
    const facts = [limited, runEnded(200, 'failed')];
    expect(findingsAt(59_999, facts)).toMatchObject([{ severity: 'cooldown', active: true, until: 60_000 }]);
    expect(findingsAt(60_000, facts)).toMatchObject([PAST]);
  });

  test('is Stop where the run failed with the wait already over', () => {
    expect(findingsAt(LATER, [limited, runEnded(61_000, 'failed')])).toMatchObject([STOP]);
  });

  test('is ignored where it ends before the failure', () => {
    expect(findingsAt(LATER, [failed(5000, 'usage_limit', { retry_at: 1000 })])).toMatchObject([STOP]);
  });
});

describe('a refused handshake', () => {
  test('is named only once it is the last word', () => {
    const refused = [refusedUpgrade(0, 'auth_failed', 401)];
    expect(findingsAt(100, refused)).toEqual([]);
    expect(findingsAt(LATER, refused)).toMatchObject([{ cause: 'auth_failed', ...STOP }]);
  });

  test('leaves nothing where the next one works', () => {
    const facts = [refusedUpgrade(0, 'auth_failed', 401), completed(300, { transport: 'websocket' })];
    expect(findingsAt(LATER, facts)).toEqual([]);
  });

  test('raises nothing where it was for a prewarm', () => {
    expect(findingsAt(LATER, [refusedUpgrade(0, 'auth_failed', 401, 'prewarm')])).toEqual([]);
  });
});

test('the cost is the failed turns, the pauses after them and any tokens billed', () => {
  const billed = { usage: usageOf({ input: 900, output: 100 }), cost_usd: 0.1 };
  const twice = [0, 300].map((at) => failed(at, 'response_incomplete', {}, billed));
  expect(findingsAt(LATER, [...twice, completed(800)])).toMatchObject([
    { evidence: { turns: 2, lost_ms: 800, extra_tokens: 2000, extra_cost_usd: 0.2 } },
  ]);
});

test('a request that is too large is given with its size and its share of images', () => {
  const [found] = findingsAt(LATER, [
    failed(0, 'request_too_large', {}, { request_bytes: 20e6, image_bytes: 18e6 }),
  ]);
  expect(found?.summary).toContain('20 MB, 90% of it images');
});

test('the stored state does not grow with the failures or the threads', () => {
  const sizeAfter = (count: number): number => {
    const facts = Array.from({ length: count }, (_, index) => [
      failed(1e6 + index * 500, 'stream_cut', {}, { thread_id: `thread-${index}` }),
      completed(1e6 + index * 500 + 200, { thread_id: `thread-${index}` }),
    ]);
    const { stream_cut, client_rejected } = replay(facts.flat(2), thresholdsWith()).states;
    return JSON.stringify([stream_cut, client_rejected]).length;
  };
  expect(sizeAfter(900)).toBeLessThan(sizeAfter(200) + 20);
});
