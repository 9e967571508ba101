export interface Shape {
  requestBytes: number;
  events: number;
  pauseMs?: number;
  /** Each turn adds an image of this size. */
  imageBytes?: number;
  isZstd?: boolean;
}

export const SHAPES = {
  small: { requestBytes: 0, events: 10 },
  typical: { requestBytes: 400_000, events: 500 },
  large: { requestBytes: 4_000_000, events: 2_000 },
  images: { requestBytes: 400_000, events: 500, imageBytes: 1_000_000 },
  zstd: { requestBytes: 400_000, events: 500, isZstd: true },
  paced: { requestBytes: 50_000, events: 200, pauseMs: 5 },
} satisfies Record<string, Shape>;

export type ShapeName = keyof typeof SHAPES;

/** Tells the upstream which reply to send, so that it need not read the request. */
export const SHAPE_HEADER = 'x-bench-shape';

/** What every reply reports. */
export const TOKENS = { input: 100_000, cached: 99_000, output: 500, reasoning: 100 };
