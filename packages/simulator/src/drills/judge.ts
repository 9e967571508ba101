import { isDeepStrictEqual } from 'node:util';
import type { Decision } from '@blackbox/core/model/decision';
import type { Finding } from '@blackbox/core/model/finding';
import type { Receipt } from '@blackbox/core/model/run';
import type { Served } from '../director.ts';
import type { Drill } from './drill.ts';

/** Runs `blackbox` on the drill's data folder. */
export type Blackbox = (args: string[]) => Promise<{ code: number | null; stdout: string; stderr: string }>;

/** A drill that has been run. */
interface Played {
  exitCode: number | null;
  receipt: Receipt;
  served: Served;
}

const HOLDING_STATES = ['stop', 'blocked', 'cooldown'];

/** Each way in which Blackbox misjudged a drill, as a sentence. Empty when it got all of it right. */
export async function missesOf(drill: Drill, played: Played, blackbox: Blackbox): Promise<string[]> {
  const { exitCode, receipt } = played;
  const misses = [...findingMisses(drill, receipt.findings), ...(drill.expected ? [] : totalsMisses(played))];
  if (exitCode !== drill.exitCode) misses.push(`The run exited ${exitCode}, not ${drill.exitCode}.`);

  if (receipt.session_id === null)
    return drill.state === null ? misses : [...misses, 'No session was recorded.'];
  const { decision, disagreements } = await askEverySurface(blackbox, receipt.session_id);
  if (decision.state !== drill.state) misses.push(`The state is ${decision.state}, not ${drill.state}.`);
  return [...misses, ...disagreements];
}

/** The decision that `status` shows, and where `guard`, `postmortem` or `watch` shows another. */
export async function askEverySurface(
  blackbox: Blackbox,
  session: string,
): Promise<{ decision: Decision; disagreements: string[] }> {
  async function ask(command: string, ...flags: string[]): ReturnType<Blackbox> {
    const result = await blackbox([command, session, '--json', ...flags]);
    if (result.stdout === '') throw new Error(`\`blackbox ${command}\` printed nothing. ${result.stderr}`);
    return result;
  }
  const [status, guard, postmortem, watch] = await Promise.all([
    ask('status'),
    ask('guard'),
    ask('postmortem'),
    ask('watch', '--no-follow', '--after', '0'),
  ]);

  const decision: Decision = JSON.parse(status.stdout);
  const events: ({ type: string } & Partial<Decision>)[] = watch.stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const others: Record<string, Partial<Decision>> = {
    guard: JSON.parse(guard.stdout),
    postmortem: JSON.parse(postmortem.stdout).decision,
    // An event carries no totals.
    watch: { ...events.findLast(({ type }) => type === 'decision'), totals: decision.totals },
  };

  const disagreements = Object.entries(others).flatMap(([surface, other]) => {
    if (gistOf(other) !== gistOf(decision))
      return `\`${surface}\` says ${gistOf(other)}, but \`status\` says ${gistOf(decision)}.`;
    return isDeepStrictEqual(other.totals, decision.totals)
      ? []
      : `\`${surface}\` and \`status\` have different totals.`;
  });
  if (guard.code !== (HOLDING_STATES.includes(decision.state) ? 3 : 0))
    disagreements.push(`\`guard\` exited ${guard.code} in the state ${decision.state}.`);
  return { decision, disagreements };
}

function findingMisses({ expected, alsoNamed = [] }: Drill, findings: Finding[]): string[] {
  const falseAlarms = findings
    .filter(({ cause, severity }) => severity !== 'info' && ![expected?.cause, ...alsoNamed].includes(cause))
    .map(({ cause, summary }) => `${cause} was not expected: ${summary}`);
  if (!expected) return falseAlarms;

  const weights = findings.filter(({ cause }) => cause === expected.cause).map(weightOf);
  if (weights.includes(weightOf(expected))) return falseAlarms;
  const miss = weights.length === 0 ? 'was not named' : `is ${weights[0]}, not ${weightOf(expected)}`;
  return [`${expected.cause} ${miss}.`, ...falseAlarms];
}

// Turns are left out: one that was refused or cut is recorded, and never billed.
function totalsMisses({ receipt, served: { turns: _, ...tokens } }: Played): string[] {
  return (Object.keys(tokens) as (keyof typeof tokens)[])
    .filter((name) => receipt.totals[name] !== tokens[name])
    .map((name) => `${name} is ${receipt.totals[name]}, but the model served ${tokens[name]}.`);
}

function weightOf({ severity, active }: Pick<Finding, 'severity' | 'active'>): string {
  return `${severity} and ${active ? 'active' : 'past'}`;
}

function gistOf({ state, cause }: Partial<Decision>): string {
  return cause ? `${state} (${cause})` : (state ?? 'nothing');
}
