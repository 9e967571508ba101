import './now.css';
import type { NowView } from '@blackbox/core/api/views';
import { formatCount } from '@blackbox/core/model/format';
import { useResource } from '../api/resource.ts';
import { Command } from '../parts/action.tsx';
import { Notice, Pending } from '../parts/notice.tsx';
import { Prose } from '../parts/prose.tsx';
import { Badge, toneStyle } from '../parts/standing.tsx';
import { isAsking, WaitingActions } from '../parts/waiting.tsx';
import { useTitle } from '../shell/address.tsx';
import { LiveSession } from './live-session.tsx';
import { Quota } from './quota.tsx';
import { Recent } from './recent.tsx';

const START = 'blackbox run codex';

export function Now() {
  const { data: view, receivedAt, error } = useResource<NowView>('/api/now', { isMoving: () => true });
  const troubled = view?.live.filter(({ cause }) => cause !== null).length ?? 0;
  useTitle(troubled > 0 ? `(${troubled}) Now` : 'Now');
  if (view === null) return <Pending error={error} />;

  const { live, recent, quota, now } = view;
  const problems = view.problems.map((problem) => <Problem key={problem} text={problem} />);
  if (live.length + recent.length === 0) {
    return (
      <>
        {problems}
        <Notice title="Nothing is recorded yet" command={START}>
          Start Codex through Blackbox, and its session appears here as it runs. To look around without an
          account, run <code>blackbox demo</code>.
        </Notice>
      </>
    );
  }

  return (
    <>
      {problems}
      <header class="now-head">
        <h1>Now</h1>
        <p class="muted">{headcount(live.length, troubled)}</p>
      </header>
      {live.some(isAsking) && <WaitingActions />}
      {live.map((session) => (
        <LiveSession key={session.session_id} session={session} receivedAt={receivedAt} />
      ))}
      {live.length === 0 && (
        <div class="panel quiet-now">
          <p class="muted">A session appears here as soon as you start Codex through Blackbox.</p>
          <Command text={START} />
        </div>
      )}
      {quota.length > 0 && <Quota windows={quota} now={now} />}
      {recent.length > 0 && <Recent sessions={recent} now={now} />}
    </>
  );
}

function Problem({ text }: { text: string }) {
  return (
    <p class="panel problem" style={toneStyle('stop')} role="alert">
      <Badge tone="stop" label="Recorder" />
      <span>
        <Prose text={text} />
      </span>
    </p>
  );
}

function headcount(live: number, troubled: number): string {
  if (live === 0) return 'No session is live';
  const attention = `${troubled === 0 ? 'none' : formatCount(troubled)} ${troubled > 1 ? 'need' : 'needs'} attention`;
  return `${formatCount(live)} live · ${attention}`;
}
