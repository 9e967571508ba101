import type { Finding } from '../../model/finding.ts';
import { groupBy } from '../../model/lists.ts';
import type { Turn } from '../../model/turn.ts';
import { listedTurns, wentWrong } from '../history.ts';
import type { Postmortem } from '../postmortem.ts';
import { intervalOf } from '../time.ts';
import { html, type Markup } from './markup.ts';
import { figure, LEFT, RIGHT, type Scale, TOP, timeAxis, timeScale } from './plot.ts';

const MOST_LANES = 12;
const LANE_HEIGHT = 30;
const PIN_RADIUS = 9;
const THINNEST = 1.5;

/** In drawing order. Heights differ, so that colour is not the only sign. */
const KINDS = {
  tool: { label: 'Tool', height: 6 },
  model: { label: 'Model', height: 16 },
  poll: { label: 'Polling', height: 11 },
  compaction: { label: 'Compaction', height: 21 },
  failed: { label: 'Failed or refused', height: 26 },
};

interface Bar {
  kind: keyof typeof KINDS;
  lane: number;
  from: number;
  to: number;
}

/** A lane for each thread, with findings pinned above by their number. */
export function timeline(report: Postmortem): Markup {
  const threads = report.by_thread;
  const names = threads.slice(0, MOST_LANES).map(({ name }) => name);
  if (threads.length > MOST_LANES) names[MOST_LANES - 1] = `${threads.length - MOST_LANES + 1} more`;

  const top = TOP + (report.findings.length > 0 ? 2 * PIN_RADIUS + 6 : 0);
  const bottom = top + names.length * LANE_HEIGHT;
  const middleOf = (lane: number): number => top + (lane + 0.5) * LANE_HEIGHT;
  const xOf = timeScale(report);
  const barsOfKind = groupBy(barsOf(report, xOf), ({ kind }): string => kind);
  const kinds = Object.entries(KINDS).filter(([kind]) => barsOfKind.has(kind));

  const labels = names.map(
    (name, lane) => html`<text x="${LEFT - 10}" y="${middleOf(lane) + 4}" text-anchor="end">${name}</text>`,
  );
  const shapes = kinds.map(([kind, { height }]) => {
    const outlines = joined(barsOfKind.get(kind) ?? []).map(
      ({ lane, from, to }) => html`M${from} ${middleOf(lane) - height / 2}H${to}v${height}H${from}z`,
    );
    return html`<path class="${kind}" d="${outlines}"/>`;
  });
  return figure(
    'Timeline',
    kinds.map(([kind, { label }]) => [kind, label]),
    bottom,
    html`${timeAxis(report, bottom)}${pins(report, xOf, bottom)}${labels}${shapes}`,
  );
}

function barsOf(report: Postmortem, xOf: Scale): Bar[] {
  const lanes = new Map(
    report.by_thread.map(({ thread_id }, index) => [thread_id, Math.min(index, MOST_LANES - 1)]),
  );
  const bar = (kind: Bar['kind'], thread: string, [start, end]: [number, number]): Bar => {
    const from = xOf(start);
    return { kind, lane: lanes.get(thread) ?? 0, from, to: Math.max(xOf(end), from + THINNEST) };
  };
  return [
    ...report.tool_spans.map((span) => bar('tool', span.thread_id, [span.started_at, span.ended_at])),
    ...listedTurns(report).map((turn) =>
      bar(kindOf(turn), turn.thread_id, intervalOf(turn, report.ended_at ?? 0)),
    ),
  ];
}

function kindOf(turn: Turn): Bar['kind'] {
  if (wentWrong(turn)) return 'failed';
  return turn.purpose === 'compaction' || turn.purpose === 'poll' ? turn.purpose : 'model';
}

/** Bars that touch become one, so the drawing's size is bound by its width and not by the turns. */
function joined(bars: Bar[]): Bar[] {
  const kept: Bar[] = [];
  for (const bar of bars.toSorted((left, right) => left.lane - right.lane || left.from - right.from)) {
    const last = kept.at(-1);
    if (last?.lane === bar.lane && bar.from <= last.to) last.to = Math.max(last.to, bar.to);
    else kept.push({ ...bar });
  }
  return kept;
}

/** Placed from the right, where findings gather, each pushed left until it is clear of the one after it. */
function pins({ findings }: Postmortem, xOf: Scale, bottom: number): Markup[] {
  const latestFirst = [...findings.entries()].sort(([, left], [, right]) => right.at - left.at);
  let free = RIGHT;
  return latestFirst.map(([index, found]) => {
    const head = Math.min(xOf(found.at), free);
    free = head - 2 * PIN_RADIUS - 2;
    return pin(found, index + 1, head, xOf(found.at), bottom);
  });
}

function pin({ cause, severity }: Finding, number: number, head: number, x: number, bottom: number): Markup {
  const y = TOP + PIN_RADIUS;
  return html`
    <a href="#finding-${number}" class="pin ${severity}">
      <title>${cause}</title>
      <path d="M${head} ${y}L${x} ${y + PIN_RADIUS + 6}V${bottom}"/>
      <circle cx="${head}" cy="${y}" r="${PIN_RADIUS}"/>
      <text x="${head}" y="${y + 4}" text-anchor="middle">${number}</text>
    </a>`;
}
