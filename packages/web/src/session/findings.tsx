import { formatName } from '@blackbox/core/model/format';
import { formatOffset } from '@blackbox/core/postmortem/history';
import { Panel } from '../parts/panel.tsx';
import { Advice, Badge } from '../parts/standing.tsx';
import { type FlightRecord, turnById } from './record.ts';
import { select } from './selection.ts';

export function findingId(index: number): string {
  return `finding-${index + 1}`;
}

export function Findings({ record }: { record: FlightRecord }) {
  return (
    <Panel title="Findings" note="The weightiest first" flush>
      <ol class="findings">
        {record.report.findings.map(({ cause, severity, active, source, at, evidence }, index) => {
          const words = record.outline.findings[index];
          const turn = turnById(record, evidence.turn_id);
          return (
            <li key={findingId(index)} id={findingId(index)} tabIndex={-1}>
              <div>
                <h3>
                  <Badge tone={severity} label={formatName(severity)} /> <code>{cause}</code>
                </h3>
                <p class="stat-note">
                  {active ? 'Active' : 'Past'} · {source} · at {formatOffset(Math.max(0, at - record.start))}
                </p>
              </div>
              <div>
                {words && <Advice {...words} />}
                {words?.excerpts.map((line) => (
                  <p key={line} class="evidence">
                    {line}
                  </p>
                ))}
                {words?.evidence && <p class="evidence">{words.evidence}</p>}
              </div>
              {turn && (
                <button type="button" onClick={() => select(record, turn)}>
                  Turn {record.numbers.get(turn.id)}
                </button>
              )}
            </li>
          );
        })}
      </ol>
    </Panel>
  );
}
