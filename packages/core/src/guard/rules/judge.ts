import { preparsePolicySet, statefulIsAuthorized } from '@cedar-policy/cedar-wasm/nodejs';
import { type Action, textOf } from '../../model/action.ts';
import { programOf } from '../../privacy/program.ts';
import { maskedInput, shownText } from '../actions/masking.ts';
import { idOf, type Part, type Places } from '../actions/part.ts';
import { partsOf } from '../actions/parts.ts';
import type { RuleSet } from './rule.ts';

/** The attributes of the schema's `Session`. */
export type SessionSoFar = {
  tokens: number;
  turns: number;
  cost_cents?: number;
  context_percent?: number;
  files_changed: number;
};

export interface Case {
  ruleSet: RuleSet;
  action: Action;
  places: Places;
  session: SessionSoFar;
}

export interface Match {
  rule: string;
  /** Fit to keep: see `programOf`. */
  program: string | null;
  /** The rule could not be evaluated. Cedar would skip it. */
  failed: boolean;
}

export interface Judgement {
  matches: Match[];
  /** The paths that it writes or deletes, as far as rules can see. */
  changes: string[];
  /** The input with its secrets masked; `null` where it has none. */
  masked: unknown;
  /** Its text, for a person who is asked. */
  shown: string;
}

const PRINCIPAL = { type: 'Session', id: 'current' };
const prepared = new Set<string>();

/** Cedar cannot search a set of records, so each program, file and tool of an action is a request of its own. */
export function judge({ ruleSet, action, places, session }: Case): Judgement {
  prepare(ruleSet);
  const parts = partsOf(action, places);
  const masked = maskedInput(action);
  const hasSecret = textOf({ ...action, input: masked }) !== textOf(action);
  const context = { tool: action.tool, has_secret: hasSecret };

  const matches = new Map<string, Match>();
  for (const part of parts) {
    const resource = { type: part.type, id: idOf(part) };
    const answer = statefulIsAuthorized({
      principal: PRINCIPAL,
      action: { type: 'Action', id: part.action },
      resource,
      context,
      preparsedPolicySetId: ruleSet.hash,
      entities: [
        { uid: PRINCIPAL, attrs: session, parents: [] },
        { uid: resource, attrs: part.attributes, parents: [] },
      ],
    });
    if (answer.type === 'failure') throw new Error('Cedar could not read the action.');

    // With no `permit` in the set, the reasons are the `forbid`s that hold.
    const { reason, errors } = answer.response.diagnostics;
    for (const rule of reason) if (!matches.has(rule)) matches.set(rule, matchOf(rule, part, false));
    for (const { policyId: rule } of errors) matches.set(rule, matchOf(rule, part, true));
  }

  const changes = parts.filter(({ action }) => action === 'write' || action === 'delete').map(idOf);
  return {
    matches: [...matches.values()],
    changes,
    masked: hasSecret ? masked : null,
    shown: shownText(action),
  };
}

function prepare({ hash, rules }: RuleSet): void {
  if (prepared.has(hash)) return;
  const staticPolicies = Object.fromEntries(rules.map(({ id, text }) => [id, text]));
  if (preparsePolicySet(hash, { staticPolicies }).type === 'failure')
    throw new Error('Cedar could not read the rules.');
  prepared.add(hash);
}

function matchOf(rule: string, part: Part, failed: boolean): Match {
  return { rule, failed, program: part.type === 'Program' ? programOf(part.attributes.line) : null };
}
