import './timeline.css';
import { formatDuration } from '@blackbox/core/model/format';
import { useMemo, useRef } from 'preact/hooks';
import { LABEL_ROOM } from '../../parts/chart-options.ts';
import { elapsedSince } from '../../parts/clock.tsx';
import { Icon, IconButton } from '../../parts/icon.tsx';
import { Swatch } from '../../parts/legend.tsx';
import { Panel } from '../../parts/panel.tsx';
import { useWidth } from '../../parts/width.ts';
import type { FlightRecord } from '../record.ts';
import { ContextChart } from './context-chart.tsx';
import { controlsOf } from './controls.ts';
import { BARS, type Kind, type Lane, lanesOf, SIGNS } from './lanes.ts';
import { Pins, pinsOf } from './pins.tsx';
import { formatTick, tickStep, ticksOf } from './ticks.ts';
import { Track } from './track.tsx';
import { placeOf, useZoom } from './zoom.ts';

const GUTTER = 72;

export function Timeline({ record }: { record: FlightRecord }) {
  const zoom = useZoom();
  const { report, receivedAt } = record;
  const holder = useRef<HTMLDivElement>(null);
  const width = Math.max(1, useWidth(holder) - GUTTER);
  const lanes = useMemo(() => lanesOf(record), [record]);
  const pins = useMemo(() => pinsOf(record), [record]);

  const now = Math.max(1, report.time.total_ms + (report.live ? elapsedSince(receivedAt) : 0));
  const controls = controlsOf(record, lanes, zoom, now);
  const view = controls.view();
  const step = tickStep(view, width);
  const ticks = ticksOf(view, step);
  const isZoomed = view.to - view.from < now;

  const buttons = (
    <>
      <IconButton icon="minus" label="Zoom out" act={controls.zoomOut} />
      <IconButton icon="plus" label="Zoom in" act={controls.zoomIn} />
      <button type="button" onClick={controls.fit}>
        Fit
      </button>
    </>
  );
  const note = isZoomed && `${formatDuration(view.to - view.from)} of ${formatDuration(now)}`;
  return (
    <Panel title="Timeline" note={note} controls={buttons}>
      <div ref={holder} class="timeline" style={{ '--gutter': `${GUTTER}px` }}>
        {pins.length > 0 && <Pins record={record} pins={pins} view={view} width={width} />}
        <Track record={record} controls={controls} scene={{ lanes, view, now, width, ticks, pins }} />
        <div class="ruler" aria-hidden="true">
          {isZoomed && (
            <i style={{ left: percent(view.from / now), width: percent((view.to - view.from) / now) }} />
          )}
          {ticks
            .filter((tick) => placeOf(tick, view) * width < width - LABEL_ROOM)
            .map((tick) => (
              <span key={tick} style={{ left: percent(placeOf(tick, view)) }}>
                {formatTick(tick, step)}
              </span>
            ))}
        </div>
        <footer>
          <Key lanes={lanes} />
          <p id="timeline-keys" class="wide-only">
            Drag or <kbd>a</kbd> <kbd>d</kbd> to pan · <kbd>Ctrl</kbd> and scroll or <kbd>+</kbd> <kbd>−</kbd>{' '}
            to zoom · click or arrow keys to choose a turn
          </p>
        </footer>
        <ContextChart record={record} view={view} step={step} gutter={GUTTER} />
      </div>
    </Panel>
  );
}

/** A legend of what this session holds, with each bar at its own height. */
function Key({ lanes }: { lanes: Lane[] }) {
  const isUsed = ([kind]: [string, unknown]): boolean => lanes.some(({ marks }) => marks.has(kind as Kind));
  return (
    <ul class="legend" aria-label="Key">
      {Object.entries(BARS)
        .filter(isUsed)
        .map(([kind, look]) => (
          <li key={kind} style={{ '--height': `${Math.round(look.height * 0.75)}px` }}>
            <Swatch look={look} />
            {look.label}
          </li>
        ))}
      {Object.entries(SIGNS)
        .filter(isUsed)
        .map(([kind, { icon, color, label }]) => (
          <li key={kind} style={{ '--sign': `var(--${color})` }}>
            <Icon name={icon} />
            {label}
          </li>
        ))}
    </ul>
  );
}

function percent(ratio: number): string {
  return `${ratio * 100}%`;
}
