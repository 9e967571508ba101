import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cases } from '../model/properties.fixture.ts';
import { TOKEN_KINDS } from '../model/usage.ts';
import { readUsage } from './usage.ts';

test('the kinds of token sum to the total, and a contradiction is named, whatever is reported', () => {
  const count = fc.nat(2_000_000);
  fc.assert(
    fc.property(count, count, count, count, count, (input, output, cached, written, reasoning) => {
      const { usage, usage_flaw } = readUsage({
        input_tokens: input,
        input_tokens_details: { cached_tokens: cached, cache_write_tokens: written },
        output_tokens: output,
        output_tokens_details: { reasoning_tokens: reasoning },
        total_tokens: input + output,
      });

      expect(usage).toMatchObject({
        input_tokens: input,
        output_tokens: output,
        total_tokens: input + output,
      });
      const kinds = Object.values(TOKEN_KINDS).map((tokensOf) => tokensOf(usage));
      expect(Math.min(...kinds)).toBeGreaterThanOrEqual(0);
      expect(kinds.reduce((sum, tokens) => sum + tokens)).toBe(usage.total_tokens);
      expect(usage.cached_input_tokens + usage.uncached_input_tokens).toBe(input);
      expect(usage.cache_write_tokens).toBeLessThanOrEqual(usage.uncached_input_tokens);
      expect(usage.reasoning_output_tokens).toBeLessThanOrEqual(output);
      expect(usage_flaw?.kind).toBe(cached > input || reasoning > output ? 'inconsistent' : undefined);
    }),
    cases(500),
  );
});

test.each([
  [undefined],
  [{}],
  [{ input_tokens: 2 ** 52, output_tokens: 2, total_tokens: 2 ** 52 + 2 }],
  [{ prompt_tokens: 5, completion_tokens: 2 }],
  [{ input_tokens: '5', output_tokens: 2, total_tokens: 7 }],
  [{ input_tokens: -5, output_tokens: 2, total_tokens: -3 }],
])('usage reported as %j is unknown, not zero', (reported) => {
  expect(readUsage(reported).usage).toBeNull();
});

test('a field without which Codex rejects the reply is named', () => {
  expect(readUsage({ input_tokens: 5, output_tokens: 2 })).toMatchObject({
    usage: { total_tokens: 7 },
    usage_flaw: { kind: 'malformed', detail: 'usage.total_tokens' },
  });
});
