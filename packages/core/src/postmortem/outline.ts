import type { Difference, Finding, Severity } from '../model/finding.ts';
import {
  formatCost,
  formatCount,
  formatDuration,
  formatInstant,
  formatName,
  plural,
} from '../model/format.ts';
import type { Evidence } from '../model/turn.ts';
import { isSuccess } from '../runs/verdict.ts';
import { historySections, type TurnLimit, turnNumbers } from './history.ts';
import type { Outcome, Postmortem } from './postmortem.ts';
import type { Section } from './section.ts';
import { projectName, shareable } from './shareable.ts';
import { spendingSections } from './spending.ts';

/** A report's words, which text, Markdown and HTML only lay out. Each string is one line, free of home paths. */
export interface Outline {
  headline: string;
  tone: Severity | 'good';
  summary: string;
  nextAction: string;
  facts: [label: string, value: string][];
  spending: Section[];
  findings: FindingEntry[];
  history: Section[];
  resume: { command: string | null; prompt: string } | null;
}

export interface FindingEntry {
  cause: string;
  severity: Severity;
  /** Severity, whether it still holds, its source and its place. */
  standing: string;
  summary: string;
  nextLabel: string;
  nextAction: string;
  evidence: string | null;
  /** Captured text. Only for the owner's eyes: the formats that are made to be passed on leave it out. */
  excerpts: string[];
}

export function outlineOf(report: Postmortem, limit: TurnLimit): Outline {
  const { outcome, continue_prompt: prompt, session_id: id } = report;
  const numbers = turnNumbers(report);
  const command = /^\w[\w-]*$/.test(id ?? '') ? `blackbox run codex resume ${id}` : null;

  const outline: Outline = {
    headline: headlineOf(report),
    tone: toneOf(outcome),
    summary: outcome.summary,
    nextAction: outcome.next_action,
    facts: factsOf(report),
    spending: spendingSections(report),
    findings: report.findings.map((found) => entryOf(found, numbers)),
    history: historySections(report, limit),
    resume: prompt === null ? null : { command, prompt },
  };
  return shareable(outline, report.project);
}

function headlineOf({ outcome: { verdict, state, cause } }: Postmortem): string {
  // A cause explains a failure. Beside a success it is a warning.
  const link = verdict !== null && isSuccess(verdict) ? ', but with ' : ': ';
  return formatName(verdict ?? state) + (cause ? link + cause : '');
}

export function toneOf({ verdict, state }: Pick<Outcome, 'verdict' | 'state'>): Outline['tone'] {
  if (state === 'careful' || state === 'cooldown' || state === 'stop' || state === 'blocked') return state;
  if (verdict === null) return state === 'healthy' ? 'good' : 'info';
  if (verdict === 'interrupted') return 'info';
  return isSuccess(verdict) ? 'good' : 'stop';
}

function factsOf(report: Postmortem): Outline['facts'] {
  const { decision, totals, started_at: start } = report;
  if (start === null) return [];
  const unknown =
    totals.turns_without_usage > 0 ? ` (${formatCount(totals.turns_without_usage)} with unknown usage)` : '';
  const basis = totals.cost_usd === null ? '' : ' at API prices';
  const facts: [string, string | null][] = [
    ['Session', report.session_id ?? 'none: no model request was made'],
    ['State', decision.state + (decision.cause ? ` (${decision.cause})` : '')],
    ['Project', report.project && projectName(report.project)],
    ['Model', report.model],
    ['Source', report.imported ? "imported from Codex's session files" : null],
    ['Started', formatInstant(start)],
    ['Duration', formatDuration(report.time.total_ms) + (report.live ? ' so far' : '')],
    ['Tokens', `${formatCount(totals.total_tokens)} in ${plural(totals.turns, 'turn')}${unknown}`],
    ['Cost', totals.total_tokens > 0 ? formatCost(totals) + basis : null],
    ...captureFacts(report),
  ];
  return facts.filter((fact): fact is [string, string] => fact[1] !== null);
}

function captureFacts({ captures = [], runs }: Postmortem): Outline['facts'] {
  const problems = new Set(runs.flatMap(({ capture }) => capture?.problems ?? []));
  return [...captures, ...problems].map((text) => ['Capture', text]);
}

function entryOf(found: Finding, numbers: Map<number, number>): FindingEntry {
  const { turn_id: turnId, ...evidence } = found.evidence;
  const { difference } = found;
  const number = typeof turnId === 'number' ? numbers.get(turnId) : undefined;
  const place = number === undefined ? [] : [`turn ${number}`];
  return {
    cause: found.cause,
    severity: found.severity,
    standing: [found.severity, found.active ? 'active' : 'past', found.source, ...place].join(' · '),
    summary: found.summary + (difference ? ` ${placeOf(difference)}` : ''),
    nextLabel: found.active || found.severity === 'info' ? 'Next' : 'If it comes back',
    nextAction: found.next_action,
    evidence: evidenceText(evidence),
    excerpts: difference ? [`Before: ${difference.before}`, `After:  ${difference.after}`] : [],
  };
}

/** The rest of the path can hold names from a tool's schema. */
function placeOf({ path, before_file, after_file }: Difference): string {
  return `${before_file} and ${after_file} first differ in ${path.split('.')[0]}.`;
}

export function evidenceText(evidence: Evidence): string | null {
  const known = Object.entries(evidence).filter(([, value]) => value !== null && String(value) !== '');
  return known.map(([name, value]) => `${name}=${value}`).join(', ') || null;
}
