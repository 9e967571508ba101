import { hostKindOf } from '../model/hosts.ts';
import type { Thresholds } from '../model/thresholds.ts';
import type { Turn } from '../model/turn.ts';

interface StallPolicy {
  thresholds: Thresholds;
  /** The run's `--stall-timeout`, which replaces the thresholds. */
  timeoutMs: number | null;
  /** How often this thread has been cut since a turn last completed. */
  earlierCuts: number;
}

/** How long a turn may go without progress before it is cut so that Codex retries; `null` for as long as it likes. */
export function stallLimit(
  turn: Pick<Turn, 'purpose' | 'stage' | 'url'>,
  policy: StallPolicy,
): number | null {
  if (turn.purpose === 'compaction' || turn.purpose === 'prewarm' || turn.stage === 'connecting') return null;
  const limit = policy.timeoutMs ?? usualLimit(turn, policy.thresholds);
  return limit === null ? null : limit * 2 ** policy.earlierCuts;
}

// Only where Codex has no timer of its own, or where nothing has been generated yet and a retry is free.
function usualLimit({ stage, url }: Pick<Turn, 'stage' | 'url'>, thresholds: Thresholds): number | null {
  if (stage === 'mid_stream') return null;
  const host = hostKindOf(url);
  if (host === 'local') return thresholds.stall_cut_local;
  if (stage === 'keepalives_only') return thresholds.stall_cut_keepalives;
  if (host === 'openai') return thresholds.stall_cut_first_event;
  return stage === 'before_headers' ? thresholds.stall_cut_headers : null;
}
