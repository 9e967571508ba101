import './session.css';
import type { SessionView } from '@blackbox/core/api/views';
import { useMemo } from 'preact/hooks';
import { useResource } from '../api/resource.ts';
import { Pending } from '../parts/notice.tsx';
import { isAsking, WaitingActions } from '../parts/waiting.tsx';
import { Findings } from './findings.tsx';
import { Figures, Heading } from './heading.tsx';
import { recordOf } from './record.ts';
import { Report } from './report.tsx';
import { Breakdowns, Spending } from './spending.tsx';
import { Timeline } from './timeline/timeline.tsx';
import { TokensChart } from './tokens-chart.tsx';
import { TurnDetail } from './turn-detail.tsx';
import { TurnTable } from './turn-table.tsx';

/** `id` is as the address spells it: an id, a unique prefix or `last`. */
export function Session({ id }: { id: string }) {
  const { data, receivedAt, error } = useResource<SessionView>(`/api/sessions/${id}`, {
    concerns: ({ session_id }, changed) => changed === session_id,
    isMoving: ({ live }) => live,
  });
  const record = useMemo(() => data && recordOf(data, receivedAt), [data]);
  if (record === null) return <Pending error={error} />;

  return (
    <>
      <Heading record={record} />
      {isAsking(record.report) && <WaitingActions sessionId={record.report.session_id} />}
      <Figures record={record} />
      {record.turns.length > 0 && (
        <>
          <Timeline record={record} />
          <div class="columns">
            <TokensChart record={record} />
            <Spending record={record} />
          </div>
        </>
      )}
      {record.report.findings.length > 0 && <Findings record={record} />}
      {record.turns.length > 0 && <TurnTable record={record} />}
      <Breakdowns record={record} />
      <Report record={record} />
      <TurnDetail record={record} />
    </>
  );
}
