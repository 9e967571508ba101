import parseDuration from 'parse-duration';

// Amounts as people type them. Each answers `null` for text that is not wholly such an amount.

const TIME_UNIT =
  'ms|milliseconds?|s|secs?|seconds?|m|mins?|minutes?|h|hrs?|hours?|d|days?|w|weeks?|mo|months?|y|years?';
// Written so that digits match in one way only: with two, a list of amounts takes exponential time to refuse.
const DECIMAL = String.raw`(?:\d+(?:\.\d+)?|\.\d+)`;
// The library skips words that it does not know, which would turn a typing mistake into another duration.
const DURATION = new RegExp(`^(${DECIMAL} *(${TIME_UNIT}) *)+$`, 'i');
const SECONDS = new RegExp(`^${DECIMAL}$`);
const RATIO = new RegExp(`^(${DECIMAL}) *(%?)$`);
const SIZE = new RegExp(`^(${DECIMAL}) *([kmgt])(i?)b?$`, 'i');
const NUMBER = String.raw`([1-9]\d{0,2}(?:,\d{3})+|\d[\d_]*)?(\.\d+)?`;
const COUNT = new RegExp(`^(?=\\.?\\d)${NUMBER} *([kmb]?)$`, 'i');
const DOLLARS = new RegExp(`^\\$? *(?=\\.?\\d)${NUMBER} *(usd)?$`, 'i');
const LONGEST_AMOUNT = 100;
const MULTIPLIERS: Record<string, number> = { k: 1e3, m: 1e6, b: 1e9 };

/** Milliseconds, from `90s`, `5m`, `1h 30m` or `2 hours`. A bare number is seconds. */
export function readDuration(value: string | number): number | null {
  const text = String(value).trim();
  if (text.length > LONGEST_AMOUNT) return null;
  if (SECONDS.test(text)) return Math.round(Number(text) * 1000);
  return DURATION.test(text) ? parseDuration(text) : null;
}

/** A duration past which records are deleted. A bare number could be days, and `3M` months, so both are refused. */
export function readAge(value: string | number): number | null {
  return /[a-z]/i.test(String(value)) && !/M\b/.test(String(value)) ? readDuration(value) : null;
}

/** A whole number, from `500000`, `500,000`, `500k` or `2.5m`. */
export function readCount(value: string | number): number | null {
  const match = COUNT.exec(String(value).trim());
  // With no suffix, the point in `500.000` may be a thousands separator.
  if (!match || (match[2] && !match[3])) return null;
  const count = numberOf(match) * (MULTIPLIERS[match[3]?.toLowerCase() ?? ''] ?? 1);
  const whole = Math.round(count);
  return Math.abs(count - whole) < 1e-6 && Number.isSafeInteger(whole) ? whole : null;
}

/** Bytes, from `500KB`, `20 MB` or `1.5GiB`. A bare number could be any of those, and is refused. */
export function readSize(value: string | number): number | null {
  const [, amount, prefix = '', binary] = SIZE.exec(String(value).trim()) ?? [];
  const bytes = Number(amount) * (binary ? 1024 : 1000) ** ('kmgt'.indexOf(prefix.toLowerCase()) + 1);
  return bytes >= 1000 && Number.isFinite(bytes) ? Math.round(bytes) : null;
}

export function readDollars(value: string | number): number | null {
  const match = DOLLARS.exec(String(value).trim());
  return match && match[0].length <= LONGEST_AMOUNT ? numberOf(match) : null;
}

/** From `0.85` or `85%`. */
export function readRatio(value: string | number): number | null {
  const match = RATIO.exec(String(value).trim());
  const ratio = match ? Number(match[1]) / (match[2] ? 100 : 1) : Number.NaN;
  return ratio <= 1 ? ratio : null;
}

function numberOf([, whole = '0', fraction = '']: RegExpExecArray): number {
  return Number(whole.replace(/[,_]/g, '') + fraction);
}
