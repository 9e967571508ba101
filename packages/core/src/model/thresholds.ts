const SECOND = 1000;
const MINUTE = 60 * SECOND;

/** Settable under `[thresholds]` in `config.toml`. Durations are in milliseconds. */
export const DEFAULT_THRESHOLDS = {
  durations: {
    stall_warning: 60 * SECOND,
    stall_cut_first_event: 60 * SECOND,
    stall_cut_headers: 5 * MINUTE,
    stall_cut_keepalives: 15 * MINUTE,
    stall_cut_local: 30 * MINUTE,
    retry_wait: 20 * SECOND,
    slow_generation_for: 30 * SECOND,
    cache_pause: 5 * MINUTE,
    tool_waiting: 10 * MINUTE,
    session_idle: 30 * MINUTE,
    recorder_idle: 10 * MINUTE,
  },
  ratios: {
    context_info: 0.7,
    context_careful: 0.85,
    cache_miss_share: 0.5,
    polling_share: 0.25,
    quota_low: 0.9,
  },
  counts: {
    slow_tokens_per_second: 3,
    slow_generation_factor: 10,
    cache_miss_tokens: 20_000,
    polling_turns: 10,
    tool_loop_careful: 3,
    tool_loop_stop: 5,
    reply_loop: 5,
    compaction_loop: 3,
    fanout_threads: 8,
    fanout_depth: 2,
  },
};

type Groups = typeof DEFAULT_THRESHOLDS;
export type Thresholds = Groups['durations'] & Groups['ratios'] & Groups['counts'];

export function thresholdsWith(overrides: Partial<Thresholds> = {}): Thresholds {
  const { durations, ratios, counts } = DEFAULT_THRESHOLDS;
  return { ...durations, ...ratios, ...counts, ...overrides };
}
