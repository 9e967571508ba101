import type { Drill } from './drill.ts';
import { GUARD_DRILLS } from './guard.ts';
import { HEALTHY_SESSION_DRILLS } from './healthy-session.ts';
import { HEALTHY_WIRE_DRILLS } from './healthy-wire.ts';
import { PROCESS_DRILLS } from './process.ts';
import { SESSION_DRILLS } from './session.ts';
import { WIRE_DRILLS } from './wire.ts';
import { WORKLOAD } from './workload.ts';

export interface Group {
  title: string;
  drills: Drill[];
}

export const ORDINARY_WORK: Group = { title: 'Ordinary work', drills: WORKLOAD };

/** Every drill. */
export const GROUPS: Group[] = [
  ORDINARY_WORK,
  { title: 'Faults of the process', drills: PROCESS_DRILLS },
  { title: 'Faults on the wire', drills: WIRE_DRILLS },
  { title: 'Faults of the session', drills: [...SESSION_DRILLS, ...GUARD_DRILLS] },
  {
    title: 'Healthy, though it may not look it',
    drills: [...HEALTHY_WIRE_DRILLS, ...HEALTHY_SESSION_DRILLS],
  },
];
