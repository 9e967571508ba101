import type { Count, Counted, OverviewView } from '@blackbox/core/api/views';
import { formatCount, formatName } from '@blackbox/core/model/format';
import { inert } from '@blackbox/core/model/inert';
import { Meter } from '../parts/meter.tsx';
import { Panel } from '../parts/panel.tsx';
import { useFirstRows } from './first-rows.tsx';

interface Subject {
  kind: Counted;
  title: string;
  nameOf(key: string): string;
  whenNone: string;
}

const SUBJECTS: Subject[] = [
  { kind: 'cause', title: 'Findings by cause', nameOf: formatName, whenNone: 'No finding was raised.' },
  { kind: 'verdict', title: 'Runs by verdict', nameOf: formatName, whenNone: 'No run has ended.' },
  { kind: 'status', title: 'Requests by status', nameOf: formatName, whenNone: 'No request was made.' },
  { kind: 'tool', title: 'Tool calls asked for', nameOf: inert, whenNone: 'No tool was called.' },
  { kind: 'rule', title: 'Guard blocks', nameOf: inert, whenNone: 'No request was refused.' },
  { kind: 'fallback', title: 'Model fallback', nameOf: inert, whenNone: 'No other model answered.' },
];

export function Counts({ counts }: Pick<OverviewView, 'counts'>) {
  return (
    <div class="count-panels">
      {SUBJECTS.map((subject) => (
        <CountPanel key={subject.kind} subject={subject} counts={counts[subject.kind]} />
      ))}
    </div>
  );
}

function CountPanel({ subject: { title, nameOf, whenNone }, counts }: { subject: Subject; counts: Count[] }) {
  const { shown, toggle } = useFirstRows(counts);
  const most = counts[0]?.count ?? 1;
  return (
    <Panel title={title} controls={toggle}>
      {shown.length === 0 ? (
        <p class="muted">{whenNone}</p>
      ) : (
        <ul class="counts">
          {shown.map(({ key, count }) => (
            <li key={key}>
              <span class="clipped" title={inert(key)}>
                {nameOf(key)}
              </span>
              <Meter ratio={count / most} color="slate" />
              <span class="number">{formatCount(count)}</span>
            </li>
          ))}
        </ul>
      )}
    </Panel>
  );
}
