import { expect, test } from 'vitest';
import { thresholdsWith } from '../model/thresholds.ts';
import { replay } from './diagnosis.ts';
import { compaction, result, rounds, tokens, working } from './session-facts.fixture.ts';
import { SUBAGENT } from './wire-facts.fixture.ts';

test('the stored state stops growing, however many turns and threads a session has', () => {
  const sizeAfter = (threads: number) => {
    const facts = rounds(threads, (at, index) => {
      const thread = { ...SUBAGENT, thread_id: `thread-${10_000 + index}`, context_window: 1000 };
      const quota = [
        { limit: `limit-${10_000 + index}`, window_minutes: 300, used_percent: 95, resets_at: null },
      ];
      return [
        compaction(at, thread),
        working(at + 200, { ...thread, tool_calls: [], message_hash: 'reply', depth: 0 }),
        working(at + 400, { ...thread, ...tokens(900, 500), quota }),
        result(at + 600, { thread_id: thread.thread_id }),
      ];
    });
    return JSON.stringify(replay(facts, thresholdsWith())).length;
  };

  expect(sizeAfter(2000)).toBeLessThan(sizeAfter(100) * 1.1);
});
