import { PROCESS_CAUSES } from './causes/process.ts';
import { SESSION_CAUSES } from './causes/session.ts';
import { WIRE_CAUSES } from './causes/wire.ts';

export const CAUSES = { ...PROCESS_CAUSES, ...WIRE_CAUSES, ...SESSION_CAUSES };

export type Cause = keyof typeof CAUSES;

export const CAUSE_NAMES = Object.keys(CAUSES) as Cause[];
