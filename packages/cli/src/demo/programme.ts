import { EXIT, UserError } from '@blackbox/core/model/errors';
import { GROUPS, type Group, ORDINARY_WORK } from '@blackbox/simulator/drills/catalogue';
import type { Drill } from '@blackbox/simulator/drills/drill';
import { nameMeant } from '../spelling.ts';

const CLASSIC_FAULTS = [
  'do-nothing',
  'stdin-idle',
  'verification-failed',
  'stream-stalled',
  'wrong-base-url',
  'usage-limit',
  'model-fallback',
  'tool-loop',
  'cache-miss',
  'polling-drain',
  'budget-exceeded',
];

const DRILLS = GROUPS.flatMap(({ drills }) => drills);

/** What `demo` plays for the names given, or for none. */
export function programmeOf(names: string[]): Group[] {
  if (names.length === 0)
    return [ORDINARY_WORK, { title: 'The classic faults', drills: CLASSIC_FAULTS.map(drillNamed) }];

  const chosen = names.flatMap((name) => (name === 'all' ? DRILLS : drillNamed(name)));
  return GROUPS.map(({ title, drills }) => ({
    title,
    drills: drills.filter((drill) => chosen.includes(drill)),
  })).filter(({ drills }) => drills.length > 0);
}

/** A cause's name stands for a drill of that cause. */
function drillNamed(typed: string): Drill {
  const name = typed.toLowerCase().replaceAll('_', '-');
  const drill =
    DRILLS.find((drill) => drill.name === name) ??
    DRILLS.find(({ expected }) => expected?.cause.replaceAll('_', '-') === name);
  if (drill) return drill;

  const meant = nameMeant(
    name,
    DRILLS.map((drill) => drill.name),
  );
  throw new UserError(
    `There is no scenario "${typed}". ${meant ? `Did you mean ${meant}? ` : ''}\`blackbox demo --list\` gives them all.`,
    EXIT.usage,
  );
}
