import { formatCount, formatName } from '@blackbox/core/model/format';
import { inert, jsonText } from '@blackbox/core/model/inert';
import type { Turn } from '@blackbox/core/model/turn';
import { wentWrong } from '@blackbox/core/postmortem/history';
import { useEffect } from 'preact/hooks';
import { Copy } from '../parts/action.tsx';
import { IconButton } from '../parts/icon.tsx';
import { Advice, Badge, type Tone, toneStyle } from '../parts/standing.tsx';
import { onKeys } from './keys.ts';
import { type FlightRecord, turnById } from './record.ts';
import { select, selectAlong, selectedTurn } from './selection.ts';
import { factsOf } from './turn-facts.ts';

export function TurnDetail({ record }: { record: FlightRecord }) {
  const turn = selectedTurn(record);
  return turn ? <Drawer record={record} turn={turn} /> : null;
}

/** It takes no focus, so that the keys that chose the turn go on working. */
function Drawer({ record, turn }: { record: FlightRecord; turn: Turn }) {
  const close = (): void => select(record, undefined);
  useEffect(() => {
    const listener = onKeys({ Escape: close });
    addEventListener('keydown', listener);
    return () => removeEventListener('keydown', listener);
  }, []);

  const { turns, numbers, threadNames, outline, report } = record;
  const repeated = turnById(record, turn.retry_of);
  const findings = outline.findings.filter(
    (_entry, index) => report.findings[index]?.evidence.turn_id === turn.id,
  );
  return (
    <aside class="drawer" aria-label="Turn detail">
      <header>
        <h2>Turn {formatCount(numbers.get(turn.id) ?? 0)}</h2>
        <Badge tone={toneOfTurn(turn)} label={formatName(turn.status)} />
        <span class="spacer" />
        <IconButton icon="previous" label="Previous turn" act={() => selectAlong(record, turns, -1)} />
        <IconButton icon="next" label="Next turn" act={() => selectAlong(record, turns, 1)} />
        <IconButton icon="close" label="Close" act={close} />
      </header>
      <p class="muted">
        Thread: {threadNames.get(turn.thread_id)} · Purpose: {turn.purpose}
      </p>
      {findings.map((entry, index) => (
        <div key={index} class="panel outcome" style={toneStyle(entry.severity)}>
          <code>{entry.cause}</code>
          <Advice {...entry} />
        </div>
      ))}
      {factsOf(turn, record).map(([title, facts]) => (
        <section key={title} aria-label={title}>
          <h3>{title}</h3>
          <dl>
            {facts.map(([label, value], index) => (
              <div key={index}>
                <dt class="muted">{inert(label)}</dt>
                <dd>{inert(value)}</dd>
              </div>
            ))}
          </dl>
        </section>
      ))}
      <div class="controls">
        <Copy label="Copy as JSON" text={jsonText(turn, 2)} />
        {repeated && (
          <button type="button" onClick={() => select(record, repeated)}>
            Repeats turn {numbers.get(repeated.id)}
          </button>
        )}
      </div>
    </aside>
  );
}

function toneOfTurn(turn: Turn): Tone {
  if (turn.status === 'blocked') return 'blocked';
  if (wentWrong(turn)) return 'stop';
  return turn.status === 'completed' ? 'good' : 'info';
}
