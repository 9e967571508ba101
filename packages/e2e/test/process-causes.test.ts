import { PROCESS_DRILLS } from '@blackbox/simulator/drills/process';
import { describe } from 'vitest';
import { testDrills } from './fixtures/drill.ts';

describe('what goes wrong around Codex is named', () => testDrills(PROCESS_DRILLS));
