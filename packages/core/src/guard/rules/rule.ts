import { closest } from 'fastest-levenshtein';
import { RULE_OUTCOMES, type RuleOutcome } from '../../model/action.ts';
import { readCount, readDuration } from '../../model/quantities.ts';
import { LONGEST_ASK_MS } from '../actions/hook-protocol.ts';

type Effect =
  | { outcome: 'deny' | 'redact' }
  | { outcome: 'ask'; timeout_ms: number }
  | { outcome: 'rate-limit'; limit: number; window_ms: number };

/** One `forbid`, with what its annotations say. `text` is its Cedar. */
export type Rule = { id: string; reason: string; text: string } & Effect;

export interface RuleSet {
  /** Of the rules' ids and text. */
  hash: string;
  rules: Rule[];
}

type Annotations = Record<string, string | null>;

const DEFAULT_TIMEOUT = '5m';
const COMMON = ['id', 'reason', 'outcome'];
const OWN: Record<RuleOutcome, string[]> = {
  deny: [],
  redact: [],
  ask: ['timeout'],
  'rate-limit': ['limit', 'window'],
};

/** Throws a sentence about the first annotation that is wrong. */
export function ruleOf(text: string, annotations: Annotations, defaultId: string): Rule {
  const { id = defaultId, reason, outcome: stated = 'deny' } = annotations;
  const outcome = RULE_OUTCOMES.find((name) => name === stated);
  if (!outcome) throw wrong('outcome', stated, `one of ${RULE_OUTCOMES.join(', ')}`);
  if (!id?.trim()) throw wrong('id', id, 'a name, such as @id("no-push")');

  const stray = Object.keys(annotations).find((name) => ![...COMMON, ...OWN[outcome]].includes(name));
  if (stray !== undefined) throw new Error(adviceOn(stray));
  return { id, reason: reason || 'A rule forbids it.', text, ...effectOf(outcome, annotations) };
}

function effectOf(outcome: RuleOutcome, { timeout = DEFAULT_TIMEOUT, limit, window }: Annotations): Effect {
  if (outcome === 'ask') {
    const timeout_ms = readDuration(timeout ?? '');
    if (!timeout_ms || timeout_ms > LONGEST_ASK_MS)
      throw wrong('timeout', timeout, 'a duration of up to 24 hours, such as @timeout("10m")');
    return { outcome, timeout_ms };
  }
  if (outcome !== 'rate-limit') return { outcome };

  const most = readCount(limit ?? '');
  const window_ms = readDuration(window ?? '');
  if (!most) throw wrong('limit', limit, 'a count of at least 1, such as @limit("5")');
  if (!window_ms) throw wrong('window', window, 'a duration, such as @window("10m")');
  return { outcome, limit: most, window_ms };
}

function adviceOn(stray: string): string {
  const owner = RULE_OUTCOMES.find((outcome) => OWN[outcome].includes(stray));
  if (owner) return `@${stray} needs @outcome("${owner}").`;
  const outcome = RULE_OUTCOMES.find((name) => name === stray.replace('_', '-'));
  const meant = outcome ? `outcome("${outcome}")` : closest(stray, [COMMON, ...Object.values(OWN)].flat());
  return `@${stray} is not an annotation. Did you mean @${meant}?`;
}

function wrong(name: string, value: string | null | undefined, expected: string): Error {
  return new Error(`@${name} is ${value ? `"${value}"` : 'missing'}. It must be ${expected}.`);
}
