import { byWeight, type Finding, finding } from '../../model/finding.ts';
import { formatDuration, formatInstant, formatPercent } from '../../model/format.ts';
import { type QuotaReading, timeToRunOut, windowName } from '../../model/quota.ts';
import type { Thresholds } from '../../model/thresholds.ts';
import type { Detector } from '../detector.ts';

/** The last reading of a window that gave cause for concern. */
interface Concern extends QuotaReading {
  turn_id: number;
  at: number;
  is_low: boolean;
  /** Whether a later reading gave none. */
  has_cleared: boolean;
}

type State = Concern[];

const MINUTE_MS = 60_000;
const MOST_WINDOWS = 8;

export const quotaLow: Detector<State> = {
  initial: [],

  step(state, fact, thresholds) {
    if (fact.type !== 'turn_ended') return state;
    const seen = { turn_id: fact.turn.id, at: fact.at };
    return fact.turn.quota.reduce(
      (concerns, reading) => afterReading(concerns, { ...reading, ...seen }, thresholds),
      state,
    );
  },

  findings: (state, { now }) =>
    state
      .map((concern) => findingOf(concern, now))
      .sort(byWeight)
      .slice(0, 1),
};

function afterReading(
  concerns: State,
  reading: Omit<Concern, 'is_low' | 'has_cleared'>,
  thresholds: Thresholds,
): State {
  const before = concerns.find(
    ({ limit, window_minutes }) => limit === reading.limit && window_minutes === reading.window_minutes,
  );
  const others = concerns.filter((concern) => concern !== before);
  const is_low = reading.used_percent / 100 >= thresholds.quota_low;

  if (is_low || timeToRunOut(reading, reading.at) !== null)
    return [...others, { ...reading, is_low, has_cleared: false }].slice(-MOST_WINDOWS);
  return before && !before.has_cleared ? [...others, { ...before, has_cleared: true }] : concerns;
}

function findingOf(concern: Concern, now: number): Finding {
  const { limit, window_minutes, used_percent, resets_at, turn_id, at, is_low } = concern;
  const window = windowName(window_minutes);
  const active = !concern.has_cleared && now < (resets_at ?? at + window_minutes * MINUTE_MS);
  const name = `The ${window} ${limit === 'codex' ? '' : `${limit} `}quota`;
  const reset =
    resets_at === null ? '' : `, ${active ? 'and resets' : 'with a reset'} at ${formatInstant(resets_at)}`;
  const lasts = is_low ? null : timeToRunOut(concern, at);
  const forecast =
    lasts === null
      ? ''
      : ` At its average pace it would run out in about ${formatDuration(lasts)} (a heuristic).`;

  return finding('quota_low', {
    severity: is_low ? 'careful' : 'info',
    active,
    at,
    summary: `${name} ${active ? 'is' : 'was'} ${formatPercent(used_percent / 100)} used${reset}.${forecast}`,
    evidence: { turn_id, limit, window, used_percent, resets_at, heuristic: !is_low },
  });
}
