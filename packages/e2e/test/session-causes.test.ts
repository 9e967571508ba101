import { HEALTHY_SESSION_DRILLS } from '@blackbox/simulator/drills/healthy-session';
import { SESSION_DRILLS } from '@blackbox/simulator/drills/session';
import { describe } from 'vitest';
import { testDrills } from './fixtures/drill.ts';

describe('what goes wrong in a session is named', () => testDrills(SESSION_DRILLS));

describe('a healthy session raises no alarm', () => testDrills(HEALTHY_SESSION_DRILLS));
