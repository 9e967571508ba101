import type { Finding } from '@blackbox/core/model/finding';
import { sumOf } from '@blackbox/core/model/lists';
import { Icon } from '../../parts/icon.tsx';
import { toneStyle } from '../../parts/standing.tsx';
import { findingId } from '../findings.tsx';
import { type FlightRecord, turnById } from '../record.ts';
import { select } from '../selection.ts';
import { placeOf, type Span } from './zoom.ts';

interface Pin {
  finding: Finding;
  /** Its place in the list of findings. */
  index: number;
  at: number;
  color: string;
}

interface Flag extends Pin {
  x: number;
  left: number;
  width: number;
}

const BARE_WIDTH = 26;
const LETTER_WIDTH = 6.8;
const GAP = 4;

/** In order of time. */
export function pinsOf({ report, start }: FlightRecord): Pin[] {
  return report.findings
    .map((finding, index) => {
      const at = Math.max(0, Math.min(report.time.total_ms, finding.at - start));
      return { finding, index, at, color: finding.severity };
    })
    .sort((left, right) => left.at - right.at);
}

export function Pins({
  record,
  pins,
  view,
  width,
}: {
  record: FlightRecord;
  pins: Pin[];
  view: Span;
  width: number;
}) {
  const flags = flagsOf(pins, view, width);

  function open({ finding, index }: Pin): void {
    const turn = turnById(record, finding.evidence.turn_id);
    if (turn) select(record, turn);
    else document.getElementById(findingId(index))?.focus();
  }

  return (
    <div class="pins">
      <svg aria-hidden="true">
        {flags.map(({ index, x, left, width: own, finding }) => (
          <path
            key={index}
            style={toneStyle(finding.severity)}
            d={`M${Math.max(left + 4, Math.min(left + own - 4, x))} 22L${x} 30`}
          />
        ))}
      </svg>
      {flags.map((flag) => (
        <button
          key={flag.index}
          type="button"
          class="badge"
          style={{ ...toneStyle(flag.finding.severity), left: `${flag.left}px`, width: `${flag.width}px` }}
          aria-label={`${flag.finding.cause}, ${flag.finding.severity}`}
          title={record.outline.findings[flag.index]?.summary}
          onClick={() => open(flag)}
        >
          <Icon name={flag.finding.severity} />
          {flag.width > BARE_WIDTH && flag.finding.cause}
        </button>
      ))}
    </div>
  );
}

/** Each as near to its instant as its neighbours and the edges allow. They lose their names where room is short. */
function flagsOf(pins: Pin[], view: Span, room: number): Flag[] {
  const inView = pins.filter(({ at }) => at >= view.from && at <= view.to);
  const namedWidth = ({ finding }: Pin): number => BARE_WIDTH + 6 + finding.cause.length * LETTER_WIDTH;
  const areNamed = sumOf(inView, (pin) => namedWidth(pin) + GAP) <= room * 0.8;

  let free = 0;
  const flags = inView.map((pin) => {
    const x = Math.min(room - 1, Math.round(placeOf(pin.at, view) * room)) + 0.5;
    const width = areNamed ? namedWidth(pin) : BARE_WIDTH;
    const left = Math.max(free, x - BARE_WIDTH / 2);
    free = left + width + GAP;
    return { ...pin, x, left, width };
  });

  let limit = room;
  for (const flag of flags.toReversed()) {
    flag.left = Math.min(flag.left, limit - flag.width);
    limit = flag.left - GAP;
  }
  return flags;
}
