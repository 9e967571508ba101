import { formatCount, formatDuration, formatPercent } from '@blackbox/core/model/format';
import { sumOf } from '@blackbox/core/model/lists';
import type { Section, Table } from '@blackbox/core/postmortem/section';
import { type Look, Swatch, TOKEN_LOOKS } from '../parts/legend.tsx';
import { Meter } from '../parts/meter.tsx';
import { Panel } from '../parts/panel.tsx';
import type { FlightRecord } from './record.ts';

interface Part extends Look {
  amount: number;
}

interface SplitProps {
  title: string;
  parts: Part[];
  format(amount: number): string;
  /** Stands in where there is nothing to split. */
  unknown: string;
}

export function Spending({ record: { report, turns } }: { record: FlightRecord }) {
  const { time, totals } = report;
  const isTimed = turns.some(({ duration_ms, status }) => duration_ms !== null || status === 'in_flight');
  const times = [
    { label: 'Model', color: 'blue', amount: time.model_ms },
    { label: 'Tools', color: 'sand', amount: time.tool_ms },
    { label: 'Neither', color: 'slate', hatched: true, amount: time.other_ms },
  ];
  const tokens = TOKEN_LOOKS.map((look) => ({ ...look, amount: look.countOf(totals) }));
  return (
    <Panel title="Where it went">
      <Split
        title="Time"
        parts={isTimed ? times : []}
        format={formatDuration}
        unknown="These turns were not timed."
      />
      <Split title="Tokens" parts={tokens} format={formatCount} unknown="No turn has reported its usage." />
    </Panel>
  );
}

function Split({ title, parts, format, unknown }: SplitProps) {
  const whole = sumOf(parts, ({ amount }) => amount);
  return (
    <div class="split">
      <h3 class="stat-label">{title}</h3>
      {whole === 0 ? (
        <p class="muted">{unknown}</p>
      ) : (
        <>
          <div class="split-bar" aria-hidden="true">
            {parts
              .filter(({ amount }) => amount > 0)
              .map((part) => (
                <span key={part.label} style={{ flexGrow: part.amount }}>
                  <Swatch look={part} />
                </span>
              ))}
          </div>
          <dl>
            {parts.map((part) => (
              <div key={part.label}>
                <dt class="stat-label clipped">
                  <Swatch look={part} />
                  {part.label}
                </dt>
                <dd>
                  <b>{format(part.amount)}</b>{' '}
                  <span class="stat-note">{formatPercent(part.amount / whole)}</span>
                </dd>
              </div>
            ))}
          </dl>
        </>
      )}
    </div>
  );
}

/** The postmortem's own tables. Its first section is drawn by `Spending`, and its turns by the turn table. */
export function Breakdowns({ record: { outline } }: { record: FlightRecord }) {
  const sections = [
    ...outline.spending.slice(1),
    ...outline.history.filter(({ title }) => title !== 'Turns'),
  ];
  return (
    sections.length > 0 && (
      <div class="breakdowns">
        {sections.map((section) => (
          <Breakdown key={section.title} {...section} />
        ))}
      </div>
    )
  );
}

function Breakdown({ title, notes, table }: Section) {
  return (
    <Panel title={title} note={table && notes.join(' ')} flush={table !== undefined}>
      {table ? <SectionTable {...table} /> : notes.map((note) => <p key={note}>{note}</p>)}
    </Panel>
  );
}

function SectionTable({ columns, rows }: Table) {
  const classOf = (index: number): string => (columns[index]?.align ? 'number' : 'clipped');
  return (
    <div class="sideways">
      <table>
        <thead>
          <tr>
            {columns.map(({ title }, index) => (
              <th key={title} class={classOf(index)}>
                {title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map(({ cells, share }, place) => (
            <tr key={place}>
              {cells.map((cell, index) => (
                <td key={index} class={classOf(index)}>
                  {index === 1 && share !== undefined ? (
                    <span class="share">
                      <Meter ratio={share} />
                      {cell}
                    </span>
                  ) : (
                    cell
                  )}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
