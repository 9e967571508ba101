import { type Signal, useSignal, useSignalEffect } from '@preact/signals';
import { query, setQuery } from '../../shell/address.tsx';

/** In milliseconds since the session began. */
export interface Span {
  from: number;
  to: number;
}

/** The part of the session in view; `null` is all of it, however it grows. */
export type Zoom = Signal<Span | null>;

const SHORTEST_MS = 50;
/** Browsers limit how often a page may rewrite its address. */
const ADDRESS_DELAY_MS = 200;

/** A zoom that starts from the address, and is written back to it. */
export function useZoom(): Zoom {
  const zoom = useSignal(spanIn(query.peek()));
  useSignalEffect(() => {
    const span = zoom.value;
    const text = span && `${Math.round(span.from)}-${Math.round(span.to)}`;
    const timer = setTimeout(() => setQuery({ zoom: text }), ADDRESS_DELAY_MS);
    return () => clearTimeout(timer);
  });
  return zoom;
}

/** `span`, moved to lie inside a session of `total` milliseconds. */
export function fitted({ from, to }: Span, total: number): Span | null {
  const length = Math.max(SHORTEST_MS, to - from);
  if (length >= total) return null;
  const start = Math.max(0, Math.min(total - length, from));
  return { from: start, to: start + length };
}

/** Keeps the instant at `anchor`, a part of the width, where it is. */
export function scaled({ from, to }: Span, factor: number, anchor: number): Span {
  const length = Math.max(SHORTEST_MS, (to - from) * factor);
  const start = from + (to - from - length) * anchor;
  return { from: start, to: start + length };
}

/** `distance` is a part of the width. */
export function shifted({ from, to }: Span, distance: number): Span {
  return { from: from + (to - from) * distance, to: to + (to - from) * distance };
}

/** Where `time` is, as a part of the width. */
export function placeOf(time: number, { from, to }: Span): number {
  return (time - from) / (to - from);
}

export function spanIn(parameters: URLSearchParams): Span | null {
  const [from = 0, to = 0] = (parameters.get('zoom') ?? '').split('-').map(Number);
  return to > from && Number.isFinite(to) ? { from, to } : null;
}
