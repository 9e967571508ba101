import './waiting.css';
import type { WaitingView } from '@blackbox/core/api/views';
import type { WaitingAction } from '@blackbox/core/model/action';
import type { Finding } from '@blackbox/core/model/finding';
import { formatDuration } from '@blackbox/core/model/format';
import { inert } from '@blackbox/core/model/inert';
import { request } from '../api/access.ts';
import { useResource } from '../api/resource.ts';
import { Action } from './action.tsx';
import { Badge, toneStyle } from './standing.tsx';

export function isAsking({ findings }: { findings: Finding[] }): boolean {
  return findings.some(({ cause, active }) => cause === 'action_waiting' && active);
}

/** The actions that a rule holds for a person: of one session, or of all. */
export function WaitingActions({ sessionId }: { sessionId?: string | null }) {
  const { data } = useResource<WaitingView>('/api/actions', { isMoving: () => true });
  const shown = data?.waiting.filter((action) => sessionId === undefined || action.session_id === sessionId);
  return (
    <>
      {shown?.map((action) => (
        <Waiting key={action.action_id} action={action} />
      ))}
    </>
  );
}

function Waiting({ action }: { action: WaitingAction }) {
  const { action_id: id, tool, folder, rule, reason, text, expires_at } = action;
  const answer = (verb: string) => async (): Promise<void> => {
    await request(`/api/actions/${id}/${verb}`, undefined, 'POST');
  };
  return (
    <section class="panel waiting" style={toneStyle('careful')} aria-label={`Action ${id}`}>
      <header>
        <Badge tone="careful" label="Needs approval" />
        <p>
          {reason} <span class="muted">Rule {rule}</span>
        </p>
      </header>
      <pre>{text.trimEnd().split('\n').map(inert).join('\n')}</pre>
      <footer>
        <p class="muted">
          {inert(`${tool} in ${folder}`)} · denied in {formatDuration(expires_at - Date.now())}
        </p>
        <Action icon="close" label="Reject" done="Rejected" act={answer('reject')} />
        <Action icon="done" label="Approve" done="Approved" act={answer('approve')} />
      </footer>
    </section>
  );
}
