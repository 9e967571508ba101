import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import {
  type DetailedError,
  type PolicyJson,
  policySetTextToParts,
  policyToJson,
  validate,
} from '@cedar-policy/cedar-wasm/nodejs';
import { EXIT, messageOf, UserError } from '../../model/errors.ts';
import { type Rule, type RuleSet, ruleOf } from './rule.ts';
import { type RuleSource, schemaText } from './sources.ts';

interface Placed {
  rule: Rule;
  place: string;
}

/** Checks rules against the schema. An error gives the file and the line. */
export function compileRules(sources: RuleSource[]): RuleSet {
  const placed = sources.flatMap(rulesIn);
  for (const later of placed) {
    const first = placed.find(({ rule }) => rule.id === later.rule.id);
    if (first !== later)
      refuse(`${later.place}: the id "${later.rule.id}" is also that of ${first?.place}. Change one.`);
  }
  const texts = JSON.stringify(placed.map(({ rule }) => [rule.id, rule.text]));
  const hash = createHash('sha256').update(texts).digest('hex').slice(0, 16);
  return { hash, rules: placed.map(({ rule }) => rule) };
}

function rulesIn(source: RuleSource): Placed[] {
  const parts = policySetTextToParts(source.text);
  if (parts.type === 'failure') refuseFor(source, parts.errors);
  const [template] = parts.policy_templates;
  if (template !== undefined)
    refuse(`${source.name}, line ${lineOf(source, template)}: a template is never applied. Fill its slots.`);

  const checked = validate({ schema: schemaText(), policies: { staticPolicies: source.text } });
  if (checked.type === 'failure') refuseFor(source, checked.errors);
  // Cedar only warns of a rule that can never apply, but its author would believe that it protects them.
  const impossible = checked.validationWarnings.filter(({ error }) => /impossible/.test(error.message));
  const mistakes = checked.validationErrors.length > 0 ? checked.validationErrors : impossible;
  if (mistakes.length > 0) {
    const errors = mistakes.map(({ error }) => error);
    refuseFor(source, errors);
  }

  const inOrder = parts.policies.toSorted((one, other) => lineOf(source, one) - lineOf(source, other));
  const rules = inOrder.flatMap((text) => placedRule(source, text) ?? []);
  if (rules.length === 0) refuse(`${source.name} holds no \`forbid\`, so it would stop nothing. Add one.`);
  return rules;
}

function placedRule(source: RuleSource, text: string): Placed | null {
  const line = lineOf(source, text);
  const place = `${source.name}, line ${line}`;
  const parsed = policyToJson(text);
  if (parsed.type === 'failure') refuseFor(source, parsed.errors);

  if (parsed.json.effect === 'permit') {
    if (permitsAll(parsed.json)) return null;
    refuse(
      `${place}: this \`permit\` would change nothing, since all that no rule forbids is allowed. Write \`forbid … unless { … }\`.`,
    );
  }
  try {
    return { rule: ruleOf(text, parsed.json.annotations ?? {}, `${basename(source.name)}:${line}`), place };
  } catch (error) {
    refuse(`${place}: ${messageOf(error)}`);
  }
}

function permitsAll({ principal, action, resource, conditions }: PolicyJson): boolean {
  return conditions.length === 0 && [principal, action, resource].every(({ op }) => op === 'All');
}

function lineOf({ text }: RuleSource, policy: string): number {
  return text.slice(0, Math.max(0, text.indexOf(policy))).split('\n').length;
}

function refuseFor({ name, text }: RuleSource, errors: DetailedError[]): never {
  const lines = errors.map(({ message, help, sourceLocations: [location] = [] }) => {
    // Cedar counts bytes.
    const before = Buffer.from(text).toString('utf8', 0, location?.start ?? 0);
    const sentence = [message, location?.label, help].filter(Boolean).join('; ');
    return `${name}, line ${before.split('\n').length}: ${sentence.replace(/for policy `\w+`, /g, '')}`;
  });
  refuse([...new Set(lines), '`blackbox guard --schema` prints what rules can see.'].join('\n'));
}

function refuse(message: string): never {
  throw new UserError(message, EXIT.usage);
}
