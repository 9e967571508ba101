import { formatCount, formatDuration, formatPercent } from '@blackbox/core/model/format';
import { inert } from '@blackbox/core/model/inert';
import { contextFill, type Turn } from '@blackbox/core/model/turn';
import { formatOffset, resultOf, wentWrong } from '@blackbox/core/postmortem/history';
import { orDash } from '@blackbox/core/postmortem/section';
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import { Choice } from '../parts/choice.tsx';
import { Icon } from '../parts/icon.tsx';
import { Panel } from '../parts/panel.tsx';
import { query, setQuery } from '../shell/address.tsx';
import { onKeys } from './keys.ts';
import type { FlightRecord } from './record.ts';
import { select, selectAlong, selectedTurn } from './selection.ts';

type Column = [
  title: string,
  width: number,
  classes: string,
  cell: (turn: Turn, record: FlightRecord) => string,
];

const ROW_HEIGHT = 32;
const ROWS_IN_VIEW = 12;
/** Drawn beyond each edge, so that a quick scroll shows no gap. */
const SPARE_ROWS = 10;

const COLUMNS: Column[] = [
  ['Turn', 68, 'number', ({ id }, { numbers }) => formatCount(numbers.get(id) ?? 0)],
  ['At', 76, 'number muted wide-only', (turn, { start }) => formatOffset(turn.started_at - start)],
  ['Thread', 96, 'wide-only', ({ thread_id }, { threadNames }) => threadNames.get(thread_id) ?? ''],
  ['Purpose', 96, 'muted wide-only', ({ purpose }) => purpose],
  ['Input', 78, 'number', ({ usage }) => orDash(usage?.input_tokens, formatCount)],
  ['Cached', 78, 'number wide-only', ({ usage }) => orDash(usage?.cached_input_tokens, formatCount)],
  ['Output', 70, 'number wide-only', ({ usage }) => orDash(usage?.output_tokens, formatCount)],
  ['Context', 70, 'number wide-only', (turn) => orDash(contextFill(turn), formatPercent)],
  ['Time', 72, 'number', ({ duration_ms }) => orDash(duration_ms, formatDuration)],
];

/** Only the rows in view are in the document. */
export function TurnTable({ record }: { record: FlightRecord }) {
  const shown = query.value.get('show') === 'failed' ? 'failed' : 'all';
  const failed = useMemo(() => record.turns.filter(wentWrong), [record]);
  const turns = shown === 'failed' ? failed : record.turns;
  const selected = selectedTurn(record);
  const scroller = useRef<HTMLDivElement>(null);
  const [topRow, setTopRow] = useState(0);
  const isAtEnd = useRef(true);
  const first = Math.max(0, Math.min(topRow, turns.length - ROWS_IN_VIEW) - SPARE_ROWS);
  const rows = turns.slice(first, first + ROWS_IN_VIEW + 2 * SPARE_ROWS);

  useLayoutEffect(() => {
    const index = selected ? turns.indexOf(selected) : -1;
    if (!scroller.current || index < 0) return;
    const [least, most] = [(index + 1 - ROWS_IN_VIEW) * ROW_HEIGHT, index * ROW_HEIGHT];
    scroller.current.scrollTop = Math.max(least, Math.min(most, scroller.current.scrollTop));
  }, [selected?.id, shown]);

  // A live session's table keeps to its latest turn, until the reader scrolls away or chooses one.
  useLayoutEffect(() => {
    if (record.report.live && isAtEnd.current && !selected)
      scroller.current?.scrollTo(0, turns.length * ROW_HEIGHT);
  }, [turns.length]);

  function onScroll(): void {
    const row = Math.floor((scroller.current?.scrollTop ?? 0) / ROW_HEIGHT);
    isAtEnd.current = row >= turns.length - ROWS_IN_VIEW - 1;
    setTopRow(row);
  }

  const move = (step: number) => () => selectAlong(record, turns, step);
  const filter = (
    <Choice
      label="Turns to show"
      options={[
        ['all', `All ${formatCount(record.turns.length)}`],
        ['failed', `Failed ${formatCount(failed.length)}`],
      ]}
      value={shown}
      onChange={(value) => setQuery({ show: value === 'all' ? null : value })}
    />
  );
  return (
    <Panel title="Turns" controls={filter} flush>
      <div
        ref={scroller}
        class="turns"
        style={{ '--row': `${ROW_HEIGHT}px`, '--rows': ROWS_IN_VIEW }}
        onScroll={onScroll}
      >
        <table
          // biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: ARIA in HTML allows a table to be a grid.
          role="grid"
          aria-label="Turns"
          aria-rowcount={turns.length + 1}
          aria-activedescendant={selected && `turn-${selected.id}`}
          tabIndex={0}
          onKeyDown={onKeys({
            ArrowDown: move(1),
            ArrowUp: move(-1),
            PageDown: move(ROWS_IN_VIEW),
            PageUp: move(-ROWS_IN_VIEW),
            Home: move(-Infinity),
            End: move(Infinity),
          })}
        >
          <thead>
            <tr aria-rowindex={1}>
              {COLUMNS.map(([title, width, classes]) => (
                <th key={title} class={classes} style={{ width: `${width}px` }}>
                  {title}
                </th>
              ))}
              <th>Result</th>
            </tr>
          </thead>
          <tbody>
            <tr style={{ height: `${first * ROW_HEIGHT}px` }} />
            {rows.map((turn, index) => (
              <Row
                key={turn.id}
                record={record}
                turn={turn}
                place={first + index}
                isSelected={turn === selected}
              />
            ))}
            <tr style={{ height: `${(turns.length - first - rows.length) * ROW_HEIGHT}px` }} />
          </tbody>
        </table>
        {turns.length === 0 && <p class="muted no-turns">No turn failed.</p>}
      </div>
    </Panel>
  );
}

interface RowProps {
  record: FlightRecord;
  turn: Turn;
  place: number;
  isSelected: boolean;
}

function Row({ record, turn, place, isSelected }: RowProps) {
  return (
    <tr
      id={`turn-${turn.id}`}
      aria-rowindex={place + 2}
      aria-selected={isSelected}
      onClick={() => select(record, turn)}
    >
      {COLUMNS.map(([title, , classes, cell]) => (
        <td key={title} class={classes}>
          {cell(turn, record)}
        </td>
      ))}
      <td class={wentWrong(turn) ? 'clipped wrong' : 'clipped'}>
        {wentWrong(turn) && <Icon name="stop" />}
        {inert(resultOf(turn, record.numbers))}
      </td>
    </tr>
  );
}
