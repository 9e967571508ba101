import type { Turn } from '@blackbox/core/model/turn';
import type { FlightRecord } from '../record.ts';
import { select, selectAlong, selectedTurn } from '../selection.ts';
import { type Lane, spanOf } from './lanes.ts';
import { fitted, placeOf, type Span, scaled, shifted, type Zoom } from './zoom.ts';

export type Controls = ReturnType<typeof controlsOf>;

const ZOOM_STEP = 2;
const PAN_STEP = 0.2;

/** What the pointer, the keys and the buttons can do to a timeline of `total` milliseconds. */
export function controlsOf(record: FlightRecord, lanes: Lane[], zoom: Zoom, total: number) {
  const view = (): Span => {
    const span = zoom.value;
    return (span && fitted(span, total)) ?? { from: 0, to: total };
  };
  const show = (span: Span): void => {
    zoom.value = fitted(span, total);
  };
  const pan = (distance: number): void => show(shifted(view(), distance));
  const scale = (factor: number, anchor = selectionPlace() ?? 0.5): void =>
    show(scaled(view(), factor, anchor));

  function selectionPlace(): number | undefined {
    const turn = selectedTurn(record);
    const place = turn && placeOf(spanOf(turn, record).from, view());
    return place !== undefined && place >= 0 && place <= 1 ? place : undefined;
  }

  function laneOf(turn: Turn | undefined): number {
    return lanes.findIndex(({ thread }) => thread.thread_id === turn?.thread_id);
  }

  function stepAlong(step: number): void {
    const lane = lanes[laneOf(selectedTurn(record))];
    const firstInView = record.turns.find((turn) => spanOf(turn, record).to >= view().from);
    if (lane || !Number.isFinite(step)) selectAlong(record, lane?.turns ?? record.turns, step);
    else select(record, firstInView);
  }

  function stepAcross(step: number): void {
    const current = selectedTurn(record);
    const turns = lanes[laneOf(current) + step]?.turns ?? [];
    const next = turns.find(({ started_at }) => started_at >= (current?.started_at ?? 0)) ?? turns.at(-1);
    if (next) select(record, next);
  }

  /** Brings a turn to the middle, unless it is in view. */
  function reveal(turn: Turn): void {
    const { from, to } = spanOf(turn, record);
    if (to < view().from || from > view().to) pan(placeOf(from, view()) - 0.5);
  }

  const zoomIn = (): void => scale(1 / ZOOM_STEP);
  const zoomOut = (): void => scale(ZOOM_STEP);
  const fit = (): void => show({ from: 0, to: total });
  const keys = {
    '+': zoomIn,
    '=': zoomIn,
    '-': zoomOut,
    '0': fit,
    a: () => pan(-PAN_STEP),
    d: () => pan(PAN_STEP),
    ArrowLeft: () => stepAlong(-1),
    ArrowRight: () => stepAlong(1),
    ArrowUp: () => stepAcross(-1),
    ArrowDown: () => stepAcross(1),
    Home: () => stepAlong(-Infinity),
    End: () => stepAlong(Infinity),
  };
  return { view, pan, scale, zoomIn, zoomOut, fit, laneOf, reveal, keys };
}
