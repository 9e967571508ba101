import { asObject, isObject, type JsonObject } from '../model/json.ts';
import type { Turn } from '../model/turn.ts';
import { type TokenCounts, usageOf } from '../model/usage.ts';
import { MOST_TOKENS } from './limits.ts';

export type ReportedUsage = Pick<Turn, 'usage' | 'usage_flaw'>;

/** The `usage` of a response. Without both an input and an output count, usage is unknown. */
export function readUsage(reported: unknown): ReportedUsage {
  if (!isObject(reported)) return { usage: null, usage_flaw: null };
  const inputDetails = asObject(reported.input_tokens_details);
  const input = tokenCount(reported.input_tokens);
  const output = tokenCount(reported.output_tokens);
  const missing = missingField(reported);
  const malformed = missing ? ({ kind: 'malformed', detail: `usage.${missing}` } as const) : null;
  if (input === undefined || output === undefined) return { usage: null, usage_flaw: malformed };
  if (input + output > MOST_TOKENS)
    return { usage: null, usage_flaw: { kind: 'inconsistent', detail: `${input + output} tokens at once` } };

  const counts = {
    input,
    output,
    cached: tokenCount(inputDetails.cached_tokens),
    cacheWrite: tokenCount(inputDetails.cache_write_tokens),
    reasoning: tokenCount(asObject(reported.output_tokens_details).reasoning_tokens),
  };
  const detail = contradiction(counts, tokenCount(reported.total_tokens));
  return {
    usage: usageOf(counts),
    usage_flaw: malformed ?? (detail ? { kind: 'inconsistent', detail } : null),
  };
}

export function tokenCount(value: unknown): number | undefined {
  return typeof value === 'number' && Number.isSafeInteger(value) && value >= 0 ? value : undefined;
}

/** A field without which Codex rejects the whole reply. */
function missingField(reported: JsonObject): string | undefined {
  const lacks = (object: unknown, field: string): boolean =>
    isObject(object) && !Number.isInteger(object[field]);
  if (lacks(reported.input_tokens_details, 'cached_tokens')) return 'input_tokens_details.cached_tokens';
  if (lacks(reported.output_tokens_details, 'reasoning_tokens'))
    return 'output_tokens_details.reasoning_tokens';
  return ['input_tokens', 'output_tokens', 'total_tokens'].find((field) => lacks(reported, field));
}

function contradiction(
  { input, output, cached = 0, reasoning = 0 }: TokenCounts,
  total?: number,
): string | null {
  if (cached > input) return `${cached} cached tokens out of ${input} input`;
  if (reasoning > output) return `${reasoning} reasoning tokens out of ${output} output`;
  return total !== undefined && total !== input + output
    ? `a total of ${total} for ${input} + ${output}`
    : null;
}
