import type { Spread, Spreads } from '../api/views.ts';
import { contextFill, type Turn } from '../model/turn.ts';

// Percentiles cannot be summed, so a bucket keeps one character a measure for each turn: its level on a scale.

interface Scale {
  levelOf(value: number): number;
  valueAt(level: number): number;
}

/** Levels are ASCII codes, so that each takes a byte. SQLite ends a text at 0. */
const [LOWEST, HIGHEST, UNKNOWN] = [1, 126, 127];
const SHORTEST_MS = 10;
/** Up to 77 minutes, within 6%. */
const GROWTH = 1.11;

const TIME: Scale = {
  levelOf: (ms) => LOWEST + Math.log(ms / SHORTEST_MS) / Math.log(GROWTH),
  valueAt: (level) => Math.round(SHORTEST_MS * GROWTH ** (level - LOWEST)),
};
const RATIO: Scale = {
  levelOf: (ratio) => LOWEST + ratio * 100,
  valueAt: (level) => (level - LOWEST) / 100,
};

const MEASURES = 3;
const LEVELS = UNKNOWN + 1;

export function sampleOf(turn: Turn): string {
  const code = (scale: Scale, value: number | null): number =>
    value === null
      ? UNKNOWN
      : Math.min(HIGHEST, Math.max(LOWEST, Math.round(scale.levelOf(value)) || LOWEST));
  return String.fromCharCode(
    code(TIME, turn.duration_ms),
    code(TIME, turn.first_event_ms),
    code(RATIO, contextFill(turn)),
  );
}

/** How many turns stood at each level of each measure. */
export class Histogram {
  readonly #counts = new Uint32Array(MEASURES * LEVELS);

  constructor(samples = '') {
    const counts = this.#counts;
    for (let measure = 0; measure < MEASURES; measure += 1) {
      for (let index = measure; index < samples.length; index += MEASURES) {
        const slot = measure * LEVELS + samples.charCodeAt(index);
        counts[slot] = (counts[slot] ?? 0) + 1;
      }
    }
  }

  add(other: Histogram): void {
    other.#counts.forEach((count, slot) => {
      this.#counts[slot] = (this.#counts[slot] ?? 0) + count;
    });
  }

  spreads(): Spreads {
    return {
      duration_ms: this.#spread(0, TIME),
      first_event_ms: this.#spread(1, TIME),
      context_fill: this.#spread(2, RATIO),
    };
  }

  #spread(measure: number, scale: Scale): Spread | null {
    const counts = this.#counts.subarray(measure * LEVELS, measure * LEVELS + UNKNOWN);
    const turns = counts.reduce((sum, count) => sum + count, 0);
    function percentile(share: number): number {
      let seen = 0;
      return scale.valueAt(
        counts.findIndex((count) => {
          seen += count;
          return seen >= turns * share;
        }),
      );
    }
    return turns === 0 ? null : { p50: percentile(0.5), p95: percentile(0.95) };
  }
}
