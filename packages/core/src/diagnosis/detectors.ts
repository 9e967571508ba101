import type { Detector } from './detector.ts';
import { observed } from './detectors/observed.ts';

/** Each key names the detector's part of the stored state. */
export const DETECTORS: Record<string, Detector<unknown>> = {
  observed,
};
