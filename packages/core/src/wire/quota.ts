import { asNumber, asObject, asText, type JsonObject } from '../model/json.ts';
import type { QuotaReading } from '../model/quota.ts';
import { shortName } from '../privacy/redact.ts';

const USED_HEADER = /^x-(codex.*?)-(primary|secondary)-used-percent$/;
const LONGEST_WINDOW_MINUTES = 400 * 24 * 60;
const HIGHEST_PERCENT = 1000;

export function quotaInHeaders(headers: JsonObject): QuotaReading[] {
  return Object.keys(headers).flatMap((name) => {
    const [, limit, slot] = USED_HEADER.exec(name) ?? [];
    if (limit === undefined) return [];
    const field = (suffix: string): unknown => headers[`x-${limit}-${slot}-${suffix}`];
    return reading(limit, field('used-percent'), field('window-minutes'), field('reset-at'));
  });
}

/** `rateLimits` is the object of that name in a socket's event and in a session file. */
export function quotaInRateLimits(rateLimits: unknown, limitName?: unknown): QuotaReading[] {
  const { primary, secondary, limit_id: ownName } = asObject(rateLimits);
  const limit = asText(limitName) ?? asText(ownName) ?? 'codex';
  return [primary, secondary]
    .map(asObject)
    .flatMap((window) =>
      reading(limit, window.used_percent, window.window_minutes, window.reset_at ?? window.resets_at),
    );
}

// A window that the plan does not have comes with empty values, or a length of 0.
function reading(limit: string, used: unknown, minutes: unknown, resetSeconds: unknown): QuotaReading[] {
  const usedPercent = asNumber(used);
  const windowMinutes = asNumber(minutes);
  if (usedPercent === null || usedPercent < 0 || usedPercent > HIGHEST_PERCENT) return [];
  if (windowMinutes === null || windowMinutes <= 0 || windowMinutes > LONGEST_WINDOW_MINUTES) return [];
  return [
    {
      limit: shortName(limit.replaceAll('-', '_')),
      window_minutes: windowMinutes,
      used_percent: usedPercent,
      resets_at: epochMsOf(resetSeconds),
    },
  ];
}

/** From Unix seconds; `null` for a value that is no date. */
export function epochMsOf(seconds: unknown): number | null {
  const value = asNumber(seconds);
  return value !== null && value > 0 && value < 1e11 ? value * 1000 : null;
}
