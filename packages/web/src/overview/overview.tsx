import './overview.css';
import type { OverviewView } from '@blackbox/core/api/views';
import { useResource } from '../api/resource.ts';
import { Quota } from '../now/quota.tsx';
import { Notice, Pending } from '../parts/notice.tsx';
import { useTitle } from '../shell/address.tsx';
import { AvoidableSpend } from './avoidable.tsx';
import { SpendChart, TurnCharts } from './charts.tsx';
import { Counts } from './counts.tsx';
import { Figures } from './figures.tsx';
import { Filters, overviewPath } from './filters.tsx';
import { Shares } from './shares.tsx';

export function Overview() {
  const { data: view, error } = useResource<OverviewView>(overviewPath());
  useTitle('Overview');
  return (
    <>
      <header class="overview-head">
        <h1>Overview</h1>
        <Filters view={view} />
      </header>
      {view === null || error !== null ? <Pending error={error} /> : <Answers view={view} />}
    </>
  );
}

function Answers({ view }: { view: OverviewView }) {
  const { quota, now, counts, choices } = view;
  const quotaPanel = quota.length > 0 && <Quota windows={quota} now={now} />;
  if (Object.values(counts).every((list) => list.length === 0)) {
    return (
      <>
        {choices.models.length > 0 ? (
          <Notice title="Nothing fits these filters">Choose another model or project.</Notice>
        ) : (
          <Notice title="Nothing is recorded in this range" command="blackbox run codex">
            Choose a longer range, or start Codex through Blackbox.
          </Notice>
        )}
        {quotaPanel}
      </>
    );
  }

  return (
    <>
      <Figures view={view} />
      <SpendChart key={`spend ${view.step}`} view={view} />
      {quotaPanel}
      <h2 class="question">What used the tokens?</h2>
      <AvoidableSpend view={view} />
      <Shares view={view} />
      <h2 class="question">How did the turns go?</h2>
      <TurnCharts key={`turns ${view.step}`} view={view} />
      <h2 class="question">What happened, and how often?</h2>
      <Counts counts={counts} />
    </>
  );
}
