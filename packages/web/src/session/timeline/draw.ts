import { CANVAS_FONT } from '../../parts/chart-options.ts';
import { ICON_PATHS } from '../../parts/icon.tsx';
import { fillOf } from '../../parts/legend.tsx';
import { colorOf } from '../../shell/theme.ts';
import { BARS, type BarLook, type Kind, type Lane, type Mark, SIGNS, type SignLook } from './lanes.ts';
import { placeOf, type Span } from './zoom.ts';

export interface Scene {
  lanes: Lane[];
  view: Span;
  /** Where what still goes on has come to. */
  now: number;
  width: number;
  height: number;
  scrollTop: number;
  ticks: number[];
  pins: { at: number; color: string }[];
  selected: (Span & { lane: number }) | null;
}

type Pen = CanvasRenderingContext2D;
type Extent = [left: number, right: number];

export const LANE_HEIGHT = 40;
/** From a lane's top to the middle of its bars. Signs and tools' names stand above them. */
const BAR_LINE = 25;
const THINNEST = 2;
const SIGN_SIZE = 11;

export function draw(canvas: HTMLCanvasElement, scene: Scene): void {
  const { lanes, width, height, scrollTop } = scene;
  const pen = clearedPen(canvas, width, height);
  if (!pen) return;

  pen.fillStyle = colorOf('grid');
  for (const tick of scene.ticks) pen.fillRect(Math.round(xOf(tick, scene)), 0, 1, height);
  drawPins(pen, scene);

  const first = Math.floor(scrollTop / LANE_HEIGHT);
  for (const [offset, lane] of lanes.slice(first, first + height / LANE_HEIGHT + 2).entries()) {
    const top = (first + offset) * LANE_HEIGHT - scrollTop;
    pen.fillStyle = colorOf('grid');
    pen.fillRect(0, top + LANE_HEIGHT - 1, width, 1);
    drawLane(pen, lane, top, scene);
  }
  drawSelection(pen, scene);
}

function clearedPen(canvas: HTMLCanvasElement, width: number, height: number): Pen | null {
  const [wide, high] = [Math.round(width * devicePixelRatio), Math.round(height * devicePixelRatio)];
  if (canvas.width !== wide || canvas.height !== high) Object.assign(canvas, { width: wide, height: high });
  const pen = canvas.getContext('2d');
  pen?.reset();
  pen?.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}

function drawLane(pen: Pen, { marks }: Lane, top: number, scene: Scene): void {
  const inView = (kind: string): Mark[] =>
    marks.get(kind as Kind)?.filter(({ from, to }) => to >= scene.view.from && from <= scene.view.to) ?? [];

  for (const [kind, look] of Object.entries(BARS)) drawBars(pen, inView(kind), look, top, scene);
  drawToolNames(pen, inView('tool'), top, scene);

  const taken = new Set<number>();
  for (const [kind, look] of Object.entries(SIGNS)) {
    for (const mark of inView(kind)) {
      const [left, right] = extentOf(mark, scene);
      const x = (left + right) / 2;
      const slot = Math.round(x / SIGN_SIZE);
      if (!taken.has(slot)) drawSign(pen, look, x, top + 3);
      taken.add(slot);
    }
  }
}

/** Bars that overlap become one, so the work of a frame is bound by the width and not by the turns. */
function drawBars(pen: Pen, marks: Mark[], look: BarLook, top: number, scene: Scene): void {
  const joined: Extent[] = [];
  for (const mark of marks) {
    const extent = extentOf(mark, scene);
    const last = joined.at(-1);
    if (last && extent[0] < last[1]) last[1] = Math.max(last[1], extent[1]);
    else joined.push(extent);
  }

  pen.fillStyle = fillOf(look);
  const y = Math.round(top + BAR_LINE - look.height / 2);
  for (const [left, right] of joined) pen.fillRect(left, y, right - left, look.height);
}

function drawToolNames(pen: Pen, marks: Mark[], top: number, scene: Scene): void {
  pen.font = CANVAS_FONT;
  pen.fillStyle = colorOf('muted');
  for (const mark of marks) {
    const [left, right] = extentOf(mark, scene);
    const room = right - left - 8;
    if (mark.tool && room > 10 && pen.measureText(mark.tool).width <= room)
      pen.fillText(mark.tool, left + 4, top + BAR_LINE - 7);
  }
}

function drawSign(pen: Pen, { icon, color }: SignLook, middle: number, top: number): void {
  pen.save();
  pen.translate(middle - SIGN_SIZE / 2, top);
  pen.scale(SIGN_SIZE / 16, SIGN_SIZE / 16);
  Object.assign(pen, { strokeStyle: colorOf(color), lineWidth: 2.2, lineCap: 'round', lineJoin: 'round' });
  pen.stroke(new Path2D(ICON_PATHS[icon]));
  pen.restore();
}

function drawPins(pen: Pen, scene: Scene): void {
  pen.setLineDash([2, 3]);
  for (const { at, color } of scene.pins) {
    const x = Math.min(Math.round(xOf(at, scene)), at > scene.view.to ? Infinity : scene.width - 1) + 0.5;
    pen.strokeStyle = colorOf(color);
    pen.stroke(new Path2D(`M${x} 0V${scene.height}`));
  }
  pen.setLineDash([]);
}

function drawSelection(pen: Pen, scene: Scene): void {
  const { selected, view, scrollTop } = scene;
  if (!selected || selected.to < view.from || selected.from > view.to) return;
  const [left, right] = extentOf(selected, scene);
  const middle = selected.lane * LANE_HEIGHT - scrollTop + BAR_LINE;
  Object.assign(pen, { strokeStyle: colorOf('ink'), lineWidth: 1.5 });
  pen.beginPath();
  pen.roundRect(left - 2.5, middle - 11.5, right - left + 5, 23, 4);
  pen.stroke();
}

/** Cut to the canvas, and never too thin to see. */
function extentOf({ from, to }: Span, scene: Scene): Extent {
  const left = Math.max(0, Math.min(xOf(from, scene), scene.width - THINNEST));
  const right = Math.min(scene.width, xOf(Math.min(to, scene.now), scene));
  return [left, Math.max(right, left + THINNEST)];
}

function xOf(time: number, { view, width }: Scene): number {
  return placeOf(time, view) * width;
}
