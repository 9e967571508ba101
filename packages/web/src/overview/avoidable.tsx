import type { OverviewView } from '@blackbox/core/api/views';
import { formatName, formatShortCount, plural } from '@blackbox/core/model/format';
import { avoidableCost, avoidableScope } from '@blackbox/core/usage/wording';
import { Panel } from '../parts/panel.tsx';
import { Prose } from '../parts/prose.tsx';
import { Link, sessionHref } from '../shell/address.tsx';
import { useFirstRows } from './first-rows.tsx';

export function AvoidableSpend({ view: { avoidable, sessions } }: { view: OverviewView }) {
  const { shown, toggle } = useFirstRows(avoidable.causes);
  const scope = avoidableScope(avoidable, sessions);
  return (
    <Panel
      title="Avoidable spend"
      note={`${shown.length > 0 ? 'Found' : 'None found'} ${scope}`}
      controls={toggle}
      flush
    >
      <ul class="avoidable">
        {shown.map((loss) => (
          <li key={loss.cause}>
            <h3>{formatName(loss.cause)}</h3>
            <p>
              <b>{formatShortCount(loss.extra_tokens)}</b> tokens · {avoidableCost(loss)}
            </p>
            <p class="muted">
              <Prose text={loss.next_action} />
            </p>
            <Link href={sessionHref(loss.worst_session_id)}>
              {loss.sessions === 1
                ? 'Open the session'
                : `Open the worst of ${plural(loss.sessions, 'session')}`}
            </Link>
          </li>
        ))}
      </ul>
    </Panel>
  );
}
