import type { SessionSummary } from '@blackbox/core/diagnosis/summary';
import { costLabel, formatCount } from '@blackbox/core/model/format';
import { agoLabel, modelLabel, projectLabel, timeLabel } from '../parts/names.ts';
import { Panel } from '../parts/panel.tsx';
import { Standing } from '../parts/standing.tsx';
import { Link, sessionHref } from '../shell/address.tsx';

export function Recent({ sessions, now }: { sessions: SessionSummary[]; now: number }) {
  return (
    <Panel title="Recent sessions" flush>
      <div class="sideways">
        <table class="recent">
          <thead>
            <tr>
              <th>Project</th>
              <th>Verdict</th>
              <th class="wide-only">Cause</th>
              <th class="wide-only">Model</th>
              <th class="number wide-only">Turns</th>
              <th class="number">Tokens</th>
              <th class="number wide-only">Cost</th>
              <th class="number wide-only">Last active</th>
            </tr>
          </thead>
          <tbody>
            {sessions.map((session) => (
              <Row key={session.session_id} session={session} now={now} />
            ))}
          </tbody>
        </table>
      </div>
    </Panel>
  );
}

function Row({ session, now }: { session: SessionSummary; now: number }) {
  const { session_id: id, totals, cause } = session;
  const activeAt = Date.parse(session.last_active_at);
  return (
    <tr>
      <td class="clipped">
        <Link href={sessionHref(id)} class="cover" title={id}>
          {projectLabel(session.project)}
        </Link>
      </td>
      <td>
        <Standing {...session} />
      </td>
      <td class="wide-only">{cause && <code>{cause}</code>}</td>
      <td class="muted clipped wide-only">{modelLabel(session.model)}</td>
      <td class="number wide-only">{formatCount(totals.turns)}</td>
      <td class="number">{formatCount(totals.total_tokens)}</td>
      <td class="number wide-only">{costLabel(totals)}</td>
      <td class="number muted wide-only" title={timeLabel(activeAt)}>
        {agoLabel(now - activeAt)}
      </td>
    </tr>
  );
}
