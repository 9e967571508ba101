import { formatCount, formatDuration } from '@blackbox/core/model/format';
import { inert } from '@blackbox/core/model/inert';
import { resultOf } from '@blackbox/core/postmortem/history';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { theme } from '../../shell/theme.ts';
import { onKeys } from '../keys.ts';
import type { FlightRecord } from '../record.ts';
import { select, selectedTurn } from '../selection.ts';
import type { Controls } from './controls.ts';
import { draw, LANE_HEIGHT, type Scene } from './draw.ts';
import { type Mark, markAt, spanOf } from './lanes.ts';

interface TrackProps {
  record: FlightRecord;
  controls: Controls;
  scene: Pick<Scene, 'lanes' | 'view' | 'now' | 'width' | 'ticks' | 'pins'>;
}

interface Hover {
  mark: Mark;
  x: number;
  y: number;
}

/** The half lane shows that there are more to scroll to. */
const LANES_IN_VIEW = 8.6;
/** In pixels: how near a click must come to a bar, and how far a press must move to be a drag. */
const REACH = 5;
const WHEEL_PIXELS_TO_DOUBLE = 160;

/** The lanes. One canvas, the size of what is in view, stays put while their names scroll past. */
export function Track({ record, controls, scene }: TrackProps) {
  const { lanes, view, width } = scene;
  const scroller = useRef<HTMLDivElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const press = useRef<{ x: number; isDrag: boolean } | null>(null);
  const [scrollTop, setScrollTop] = useState(0);
  const [hover, setHover] = useState<Hover | null>(null);
  const height = Math.min(lanes.length, LANES_IN_VIEW) * LANE_HEIGHT;
  const turn = selectedTurn(record);
  const selected = turn ? { ...spanOf(turn, record), lane: controls.laneOf(turn) } : null;

  useLayoutEffect(() => {
    if (canvas.current) draw(canvas.current, { ...scene, height, scrollTop, selected });
  }, [scene, scrollTop, turn, theme.value]);

  useLayoutEffect(() => {
    if (!turn || !selected || !scroller.current) return;
    controls.reveal(turn);
    const top = selected.lane * LANE_HEIGHT;
    scroller.current.scrollTop = Math.max(top + LANE_HEIGHT - height, Math.min(top, scrollTop));
  }, [turn?.id]);

  function markUnder({ offsetX, offsetY }: MouseEvent): Mark | undefined {
    const lane = lanes[Math.floor((offsetY + scrollTop) / LANE_HEIGHT)];
    const msPerPixel = (view.to - view.from) / width;
    return lane && markAt(lane, view.from + offsetX * msPerPixel, REACH * msPerPixel);
  }

  function onPointerDown(event: PointerEvent): void {
    if (event.button !== 0) return;
    canvas.current?.setPointerCapture(event.pointerId);
    press.current = { x: event.clientX, isDrag: false };
  }

  function onPointerMove(event: PointerEvent): void {
    const held = press.current;
    if (held && (held.isDrag || Math.abs(event.clientX - held.x) > REACH)) {
      controls.pan((held.x - event.clientX) / width);
      press.current = { x: event.clientX, isDrag: true };
    }
    const mark = held ? undefined : markUnder(event);
    setHover(mark ? { mark, x: event.offsetX, y: event.offsetY } : null);
  }

  function onPointerUp(event: PointerEvent): void {
    if (press.current && !press.current.isDrag) select(record, markUnder(event)?.turn);
  }

  /** A trackpad's pinch arrives as the wheel with Ctrl. The plain wheel is left to scroll the page. */
  function onWheel(event: WheelEvent): void {
    const { ctrlKey, metaKey, shiftKey, deltaX, deltaY, offsetX } = event;
    if (ctrlKey || metaKey) controls.scale(2 ** (deltaY / WHEEL_PIXELS_TO_DOUBLE), offsetX / width);
    else if (shiftKey || Math.abs(deltaX) > Math.abs(deltaY)) controls.pan((deltaX || deltaY) / width);
    else return;
    event.preventDefault();
    setHover(null);
  }

  return (
    <div class="track" style={{ '--lane': `${LANE_HEIGHT}px` }}>
      <div
        ref={scroller}
        class="lanes"
        style={{ height: `${height}px` }}
        onScroll={({ currentTarget }) => setScrollTop(currentTarget.scrollTop)}
      >
        <ol aria-label="Threads">
          {lanes.map(({ thread: { thread_id, name, depth } }) => (
            <li key={thread_id} class="clipped" title={thread_id} style={{ '--depth': Math.min(depth, 3) }}>
              {name}
            </li>
          ))}
        </ol>
        <canvas
          ref={canvas}
          class={hover ? 'pointing' : undefined}
          style={{ width: `${width}px`, height: `${height}px` }}
          role="slider"
          aria-label="Timeline"
          aria-describedby="timeline-keys"
          aria-valuemin={1}
          aria-valuemax={record.turns.length}
          aria-valuenow={turn ? record.numbers.get(turn.id) : 1}
          aria-valuetext={
            turn ? `Turn ${record.numbers.get(turn.id)}: ${resultOf(turn, record.numbers)}` : 'No turn'
          }
          tabIndex={0}
          onKeyDown={onKeys(controls.keys)}
          onPointerDown={onPointerDown}
          onPointerMove={onPointerMove}
          onPointerUp={onPointerUp}
          onLostPointerCapture={() => {
            press.current = null;
          }}
          onPointerLeave={() => setHover(null)}
          onWheel={onWheel}
        />
      </div>
      {hover && <Tooltip record={record} hover={hover} width={width} />}
    </div>
  );
}

function Tooltip({
  record,
  hover: { mark, x, y },
  width,
}: {
  record: FlightRecord;
  hover: Hover;
  width: number;
}) {
  const { turn, tool, from, to } = mark;
  const name = `Turn ${formatCount(record.numbers.get(turn.id) ?? 0)}`;
  const side =
    x < width / 2 ? { left: `calc(var(--gutter) + ${x + 12}px)` } : { right: `${width - x + 12}px` };
  const figures = tool
    ? [to === Infinity ? 'running' : formatDuration(to - from)]
    : [
        turn.duration_ms !== null && formatDuration(turn.duration_ms),
        turn.usage && `${formatCount(turn.usage.total_tokens)} tokens`,
      ];
  return (
    <div class="tooltip" style={{ top: `${y + 16}px`, ...side }}>
      <h3>{tool ?? `${name} · ${turn.purpose}`}</h3>
      <p>{figures.filter(Boolean).join(' · ')}</p>
      <p class="muted">{tool ? `Called by ${name.toLowerCase()}` : inert(resultOf(turn, record.numbers))}</p>
    </div>
  );
}
