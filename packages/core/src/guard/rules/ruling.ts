import { type Action, RULE_OUTCOMES, type RuleOutcome, SHELL_TOOL, textOf } from '../../model/action.ts';
import { formatDuration, plural } from '../../model/format.ts';
import { programOf } from '../../privacy/program.ts';
import type { Judgement } from './judge.ts';
import type { Rule, RuleSet } from './rule.ts';

/** What the rules make of one action. The live decision and the dry one are both this. */
export interface Ruling {
  outcome: 'allow' | RuleOutcome;
  /** The rule that set the outcome. */
  rule: string | null;
  reason: string;
  /** Every rule that matched. */
  rules: string[];
  program: string | null;
  /** Of an `ask`: how long it waits. Of a `rate-limit`: how long until the next may run. */
  wait_ms: number | null;
  /** Whether its secrets are masked, should it run. */
  redacts: boolean;
}

/** By rule: when it has matched an action that ran, oldest first. */
export type Uses = Map<string, number[]>;

type Objection = Pick<Ruling, 'rule' | 'reason' | 'wait_ms' | 'program'> & { outcome: RuleOutcome };

const NO_OBJECTION = { outcome: 'allow', rule: null, reason: 'No rule stops it.', wait_ms: null } as const;

/** The strictest outcome wins, and of equals the rule that stands first. */
export function rulingOn(
  action: Action,
  judged: Judgement,
  ruleSet: RuleSet,
  uses: Uses,
  now: number,
): Ruling {
  const matched = ruleSet.rules.flatMap((rule) =>
    judged.matches.filter((match) => match.rule === rule.id).map((match) => ({ ...match, rule })),
  );
  const objections = matched.flatMap(({ rule, program, failed }): Objection[] => {
    const plain = { outcome: rule.outcome, rule: rule.id, reason: rule.reason, program, wait_ms: null };
    if (failed) return [{ ...plain, outcome: 'deny', reason: 'The rule could not be evaluated for it.' }];
    if (rule.outcome === 'redact' && judged.masked === null) return [];
    return rule.outcome === 'rate-limit'
      ? pastLimit(plain, rule, uses, now)
      : [{ ...plain, wait_ms: rule.outcome === 'ask' ? rule.timeout_ms : null }];
  });
  const [strictest] = RULE_OUTCOMES.flatMap((outcome) => objections.filter((one) => one.outcome === outcome));

  return {
    ...(strictest ?? NO_OBJECTION),
    rules: matched.map(({ rule }) => rule.id),
    program: strictest?.program ?? (action.tool === SHELL_TOOL ? programOf(textOf(action)) : null),
    redacts: objections.some(({ outcome }) => outcome === 'redact'),
  };
}

/** For an action on which the judge failed, or took too long. */
export function unjudged(): Ruling {
  const reason = 'It could not be checked against the rules. Split it into simpler steps.';
  return { outcome: 'deny', rule: null, reason, rules: [], program: null, wait_ms: null, redacts: false };
}

function pastLimit(
  objection: Objection,
  { id, limit, window_ms }: Extract<Rule, { outcome: 'rate-limit' }>,
  uses: Uses,
  now: number,
): Objection[] {
  const oldest = uses.get(id)?.at(-limit);
  const wait_ms = oldest === undefined ? 0 : oldest + window_ms - now;
  if (wait_ms <= 0) return [];
  const allowance = `It allows ${plural(limit, 'action')} in ${formatDuration(window_ms)}`;
  const reason = `${objection.reason} ${allowance}: retry in ${Math.ceil(wait_ms / 1000)} s.`;
  return [{ ...objection, reason, wait_ms }];
}
