import type { Stage, Turn } from '../model/turn.ts';
import type { Beat } from '../wire/reply.ts';

type Timings = Pick<Turn, 'stage' | 'first_event_ms' | 'longest_silence_ms' | 'deltas' | 'generation_ms'>;

/** Times one turn. Instants are from `awakeNow`, so that neither a sleep nor a change of the system's time is silence. */
export class TurnClock {
  stage: Stage = 'before_headers';
  readonly #start: number;
  #lastProgress: number;
  #firstEvent: number | null = null;
  #longestSilence = 0;
  #deltas = 0;
  #firstDelta = 0;
  #lastDelta = 0;

  constructor(now: number) {
    this.#start = now;
    this.#lastProgress = now;
  }

  /** The upload, or a wait for a connection, is not the model's silence. */
  restartSilence(now: number): void {
    if (this.#firstEvent === null) this.#lastProgress = now;
  }

  beat(beat: Beat, now: number): void {
    if (beat === 'notice') return;
    if (beat === 'keepalive') {
      this.stage = 'keepalives_only';
      return;
    }

    this.#longestSilence = Math.max(this.#longestSilence, now - this.#lastProgress);
    this.#lastProgress = now;
    this.#firstEvent ??= now;
    this.stage = 'mid_stream';
    if (beat !== 'delta') return;
    if (this.#deltas === 0) this.#firstDelta = now;
    this.#deltas += 1;
    this.#lastDelta = now;
  }

  silence(now: number): number {
    return now - this.#lastProgress;
  }

  elapsed(now: number): number {
    return Math.round(now - this.#start);
  }

  timings(now: number): Timings {
    const silence = this.stage === 'connecting' ? 0 : this.silence(now);
    return {
      stage: this.stage,
      first_event_ms: this.#firstEvent === null ? null : this.elapsed(this.#firstEvent),
      longest_silence_ms: Math.round(Math.max(this.#longestSilence, silence)),
      deltas: this.#deltas,
      generation_ms: Math.round(this.#lastDelta - this.#firstDelta),
    };
  }
}
